design: kyber
operations: [enc]
switches:
  architecture: sequential
  pipeline: true
  auto_pipeline: false
  keccak_storage: auto
  keccak_allocation: per_step
  ntt_2x2: false
  reduction: montgomery
  ntt_loops: flat
  ntt_butterflies: [2, 4]
  linear_passes: fused
  stream_partition: false
  sampler_lanes: 1
  multipliers: auto
  keccak_rounds: [1, 2]
  keccak_state: [ram, registers]
  keccak_core: [per_hash, shared]
  ntt_memory: [in_place, second, partitioned]
  arithmetic: [per_caller, shared]
  buffers: [separate, reused]
  copies: [kept, removed]
  matrix: [stored, streamed]
  sampling: [buffered, direct]
