format: 1
presets:
  paper:
    description: >-
      The optimized design of Guerrieri et al.: the flattened NTT with a second memory, merged loops, one Keccak core of
      one round, reused arrays and no array copies.
    switches:
      pipeline: true
      ntt_loops: flat
      ntt_memory: second
      loops: merged
      keccak_rounds: 1
      keccak_core: shared
      units: shared
      buffers: reused
      copies: write_both
