design: ntt
param_set: newhope1024            # or newhope512, kyber-r1, kyber-r2
operations: [forward, inverse, psi_scale, psi_unscale, pointwise, mul, mul_transformed]
settings: {polynomials: 1}        # up to 4, which allows as many `units`
backend: auto                     # Vitis HLS where found, else builtin
part: xcku5p-ffvb676-2-e
clock_ns: 3.3                     # a list makes it part of the search
area: equivalent
switches: {}                      # pin or narrow: {ntt_2x2: true, reduction: [k_red, montgomery]}
search: {trials: 24, seed: 0}
