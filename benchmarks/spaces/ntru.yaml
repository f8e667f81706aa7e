design: ntru
operations: [enc]
switches:
  pipeline: true
  keccak_storage: auto
  keccak_allocation: per_step
  product: [reference, interchanged, systolic]
  product_lanes: [1, 4, 16, 64]
  loop_merge: false
  keccak_rounds: [1, 2]
  keccak_state: [ram, registers]
  keccak_core: [per_hash, shared]
  product_partition: [false, true]
  product_duplicate: [false, true]
  systolic_lanes: [4, 8, 16, 32, 64, 128, 256]
  product_terms: [multiply, select]
  linear_passes: [separate, fused]
  buffers: [separate, reused]
