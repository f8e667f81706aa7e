design: dilithium
operations: [verify]
switches:
  pipeline: true
  keccak_storage: auto
  keccak_allocation: per_step
  ntt_loops: flat
  ntt_butterflies: [2, 4]
  loop_merge: false
  stream_partition: false
  sampler_lanes: 1
  multipliers: auto
