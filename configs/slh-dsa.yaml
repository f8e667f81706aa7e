design: slh-dsa
param_set: slh-dsa-shake-128f     # or -128s, -192f, -192s, -256f, -256s
settings: {max_message_bytes: 8192}
operations: [keygen, sign, verify]
backend: auto                     # Vitis HLS where found, else builtin
part: xcku5p-ffvb676-2-e
clock_ns: 3.3                     # a list makes it part of the search
area: equivalent
switches: {}                      # pin or narrow: {architecture: units, sponge_cores: [1, 2]}
search: {trials: 20, seed: 0}
cosim_budget: 15000000            # a longer call takes many minutes to simulate
