format: 1
presets:
  baseline:
    description: The reference's loops, none pipelined, as the profile of Guerrieri et al. shows theirs to be.
  paper:
    description: >-
      The optimized design of Guerrieri et al. Their NTT is the flat one at II 2, and they do not say that the matrix
      is streamed or the Keccak state partitioned.
    switches:
      pipeline: true
      ntt_loops: flat
      linear_passes: fused
      keccak_rounds: 1
      keccak_core: shared
      arithmetic: shared
      buffers: reused
      copies: removed
