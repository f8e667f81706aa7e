design: saber
operations: [enc]
switches:
  pipeline: true
  auto_pipeline: false
  keccak_storage: auto
  keccak_allocation: per_step
  schoolbook_lanes: [8, 16, 32, 64]
  evaluation: fused
  operand_partition: true
  karatsuba_loops: reference
  karatsuba_pipeline: inner
  karatsuba_units: [7, 2, 1]
  loop_merge: false
  interpolation_loops: [1, 4]
  interpolation_lanes: 1
