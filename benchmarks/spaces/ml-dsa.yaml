design: ml-dsa
operations: [verify]
switches:
  architecture: units
  keccak_rounds: 1
  overlap: [true, false]
  sponge_state: [registers, ram]
  sponge_cores: [1, 2]
  butterflies: [1, 4, 8, 16]
  sampler_width: [1, 2]
  packer_width: [1, 2]
  argument_bytes: [2, 8]
  memories: [by_depth, block]
