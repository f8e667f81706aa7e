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
  keccak_rounds: [1, 2]
  keccak_state: [ram, registers]
  keccak_core: [per_hash, shared]
  product: [toom_cook, schoolbook]
  karatsuba_partition: [false, true]
  generation: [in_sequence, parallel]
  multiplier: [per_caller, shared]
  buffers: [separate, reused]
