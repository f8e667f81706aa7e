design: kyber
operations: [enc]
switches:
  pipeline: true
  auto_pipeline: false
  keccak_storage: auto
  keccak_allocation: per_step
  ntt_loops: flat
  ntt_butterflies: [2, 4]
  linear_passes: fused
  stream_partition: false
  sampler_lanes: 1
  multipliers: auto
