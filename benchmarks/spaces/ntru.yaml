design: ntru
operations: [enc]
switches:
  pipeline: true
  keccak_rounds: [1, 2]
  keccak_state: registers
  keccak_core: shared
  sponge: [bytes, lanes, ram]
  product: [reference, interchanged, systolic, rotation]
  product_lanes: [1, 16, 64]
  product_partition: true
  systolic_lanes: [8, 32, 128]
  rotation_folds: [1, 2, 3, 4, 8, 32]
  product_terms: [multiply, select]
  linear_passes: [separate, fused]
  buffers: [separate, reused]
