design: ntru_mul
param_set: ntru-pke-743           # or ntru-pke-443
operations: [mul, mul_ternary]
backend: auto                     # Vitis HLS where found, else builtin
part: xcku5p-ffvb676-2-e
clock_ns: 3.3                     # a list makes it part of the search
area: equivalent
switches: {}                      # pin or narrow: {product: rotation, rotation_folds: [1, 2, 4]}
search: {trials: 24, seed: 0}
