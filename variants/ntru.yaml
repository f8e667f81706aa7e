format: 1
presets:
  paper:
    description: >-
      The optimized designs of Guerrieri et al. The paper lists the transformations but not the number of lanes, which is
      inferred from its cycles and DSPs.
    switches:
      pipeline: true
      product: interchanged
      product_duplicate: true
      product_partition: true
      product_lanes: 64
      buffers: reused
      keccak_rounds: 1
      keccak_core: shared
    operations:
      keygen:
        switches: {product_lanes: 1, inversion: fused, inversion_lanes: 32}
  directives:
    description: >-
      The baseline's C with pragmas alone: the lowest LAP that `pqc-dse thesis` found for ntruhrss701, on the builtin
      backend (results/reference/thesis).
    switches:
      product_lanes: 2
    operations:
      keygen:
        switches: {pipeline: true, multiplier: shared, inversion_unroll: 16, loop_merge: true}
      enc:
        switches: {pipeline: true, keccak_storage: lutram, keccak_allocation: per_hash}
      dec:
        switches:
          auto_pipeline: true
          keccak_storage: lutram
          keccak_allocation: shared
          multiplier: shared
          loop_merge: true
  best:
    description: The lowest LAP found for ntruhrss701, on the builtin backend (results/reference).
    switches:
      pipeline: true
      product: rotation
      product_terms: select
      linear_passes: fused
    operations:
      keygen:
        switches: {rotation_folds: 3, buffers: reused, inversion: fused, inversion_lanes: 64}
      enc:
        switches: {rotation_folds: 3, sponge: lanes, keccak_rounds: 1}
      dec:
        switches: {rotation_folds: 2, sponge: lanes, keccak_rounds: 1, buffers: reused}
