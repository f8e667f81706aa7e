design: ml-kem
param_set: ml-kem-768            # or ml-kem-512, ml-kem-1024
operations: [keygen, enc, dec]
backend: auto                     # Vitis HLS where found, else builtin
part: xcku5p-ffvb676-2-e
clock_ns: 3.3                     # a list makes it part of the search
area: equivalent
switches: {}                      # pin or narrow: {ntt_memory: partitioned, ntt_butterflies: [2, 4]}
search: {trials: 40, seed: 0}
