design: ntru
operations: [enc]
switches:
  pipeline: true
  keccak_storage: auto
  keccak_allocation: per_step
  product: [reference, interchanged, systolic]
  product_lanes: [1, 4, 16, 64]
  loop_merge: false
