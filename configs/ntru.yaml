design: ntru
param_set: ntruhrss701            # or ntruhps2048509, ntruhps2048677, ntruhps4096821
operations: [keygen, enc, dec]
backend: auto                     # Vitis HLS where found, else builtin
part: xcku5p-ffvb676-2-e
clock_ns: 3.3                     # a list makes it part of the search
area: equivalent
switches: {}                      # pin or narrow: {product: systolic, systolic_lanes: [32, 64]}
search: {trials: 40, seed: 0}
