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
  directives:
    description: >-
      The baseline's C with pragmas alone: the lowest LAP that `pqc-dse thesis` found for saber, on the builtin
      backend (results/reference/thesis).
    switches:
      pipeline: true
      keccak_storage: lutram
      keccak_allocation: shared
      karatsuba_partition: true
      loop_merge: true
      interpolation_lanes: 4
    operations:
      keygen:
        switches: {operand_partition: true}
      dec:
        switches: {operand_partition: true, multiplier: shared}
  best:
    description: The variant of the library of units that was chosen for a low LAP with saber, on the builtin backend (results/reference).
    switches:
      architecture: units
      keccak_rounds: 1
      butterflies: 16
      sampler_width: 4
      packer_width: 4
      argument_bytes: 8
  small:
    description: The small end of the library of units, in LUTs. Its memories are all block RAM.
    switches: {architecture: units, overlap: false, sponge_state: ram, butterflies: 1, memories: block}
  fast:
    description: The fast end of the library of units, with one Keccak round per cycle.
    switches:
      architecture: units
      keccak_rounds: 1
      butterflies: 32
      sampler_width: 4
      packer_width: 4
      argument_bytes: 8
      channel_depth: 2
