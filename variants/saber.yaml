format: 1
presets:
  paper:
    description: >-
      The optimized designs of Guerrieri et al.: one Toom-Cook multiplier of seven Karatsuba units, each pipelined at
      its inner loop.
    switches:
      auto_pipeline: false
      pipeline: true
      evaluation: fused
      operand_partition: true
      karatsuba_pipeline: inner
      karatsuba_partition: true
      interpolation_loops: 4
      generation: parallel
      multiplier: shared
      buffers: reused
      keccak_rounds: 1
      keccak_core: shared
