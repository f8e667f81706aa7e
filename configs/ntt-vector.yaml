design: ntt
param_set: kyber-r2               # or kyber-r1, newhope512, newhope1024
operations: [forward, inverse, mul_transformed]
settings: {polynomials: 4}        # a vector of Kyber1024
backend: auto                     # Vitis HLS where found, else builtin
part: xcku5p-ffvb676-2-e
clock_ns: 3.3                     # a list makes it part of the search
area: equivalent
switches: {ntt_2x2: true}         # pin or narrow further: {units: [2, 4]}
search: {trials: 12, seed: 0}
