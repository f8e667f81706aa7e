design: falcon
param_set: falcon-512             # or falcon-1024
settings: {max_message_bytes: 8192}
operations: [verify]
backend: auto                     # Vitis HLS where found, else builtin
part: xcku5p-ffvb676-2-e
clock_ns: 3.3                     # a list makes it part of the search
area: equivalent
switches: {}                      # pin or narrow: {architecture: units, butterflies: [2, 4]}
search: {trials: 40, seed: 0}
