format: 1
presets:
  directives:
    description: The lowest LAP that 'pqc-dse thesis' found for ntruhrss701 with directives alone (builtin backend,
      hls stage, cycles from schedule, xcku5p-ffvb676-2-e, target 3.3 ns).
    operations:
      keygen:
        switches:
          pipeline: true
          product_lanes: 2
          multiplier: shared
          inversion_unroll: 16
          loop_merge: true
      enc:
        switches:
          pipeline: true
          keccak_storage: lutram
          keccak_allocation: per_hash
          product_lanes: 2
      dec:
        switches:
          auto_pipeline: true
          keccak_storage: lutram
          keccak_allocation: shared
          product_lanes: 2
          multiplier: shared
          loop_merge: true
