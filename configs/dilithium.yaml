design: dilithium
param_set: dilithium3             # or dilithium2, dilithium5
settings: {max_message_bytes: 8192}
operations: [keygen, sign, verify]
backend: auto                     # Vitis HLS where found, else builtin
part: xcku5p-ffvb676-2-e
clock_ns: 3.3                     # a list makes it part of the search
area: equivalent
switches: {}                      # pin or narrow: {linear_passes: fused, ntt_butterflies: [2, 4]}
search: {trials: 40, seed: 0}
