design: saber
param_set: saber                  # or lightsaber, firesaber
operations: [keygen, enc, dec]
backend: auto                     # Vitis HLS where found, else builtin
part: xcku5p-ffvb676-2-e
clock_ns: 3.3                     # a list makes it part of the search
area: equivalent
switches: {}                      # pin or narrow: {product: schoolbook, schoolbook_lanes: [64, 128]}
search: {trials: 40, seed: 0}
