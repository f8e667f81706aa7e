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
