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
  directives:
    description: >-
      The baseline's C with pragmas alone: the lowest LAP that `pqc-dse thesis` found for dilithium3, on the builtin
      backend (results/reference/thesis).
    switches:
      keccak_storage: lutram
      keccak_allocation: shared
      ntt_independent: true
      ntt_unroll: true
      arithmetic: shared
      stream_partition: true
      multipliers: constants_in_fabric
    operations:
      keygen:
        switches: {pipeline: true, loop_merge: true, sampler_lanes: 8}
      sign:
        switches: {auto_pipeline: true, loop_merge: true, coefficient_lanes: 2, sampler_lanes: 4}
      verify:
        switches: {auto_pipeline: true, coefficient_lanes: 2, sampler_lanes: 8}
  best:
    description: The variant of the library of units that was chosen for a low LAP with dilithium3, on the builtin backend (results/reference).
    switches:
      architecture: units
      keccak_rounds: 1
      butterflies: 8
      sampler_width: 4
      packer_width: 2
      argument_bytes: 8
    operations:
      keygen:
        switches: {butterflies: 4}
      sign:
        switches: {sampler_width: 2}
      verify:
        switches: {sampler_width: 2}
  small:
    description: The small end of the library of units, in LUTs. Its memories are all block RAM.
    switches: {architecture: units, overlap: false, sponge_state: ram, butterflies: 1, memories: block}
  fast:
    description: The fast end of the library of units, with one Keccak round per cycle.
    switches:
      architecture: units
      keccak_rounds: 1
      sponge_cores: 3
      butterflies: 32
      sampler_width: 4
      packer_width: 2
      argument_bytes: 8
      channel_depth: 2
