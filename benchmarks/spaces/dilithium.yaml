design: dilithium
operations: [verify]
switches:
  architecture: sequential
  pipeline: true
  keccak_storage: auto
  keccak_allocation: per_step
  ntt_loops: flat
  ntt_butterflies: [2, 4]
  loop_merge: false
  stream_partition: false
  sampler_lanes: 1
  multipliers: auto
  keccak_rounds: [1, 2]
  keccak_state: [ram, registers]
  keccak_core: [per_hash, shared]
  ntt_memory: [in_place, second, partitioned]
  linear_passes: [separate, fused]
  arithmetic: [per_caller, shared]
  buffers: [separate, reused]
  matrix: [stored, streamed]
  sampling: [buffered, direct]
