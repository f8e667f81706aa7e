design: ml-kem
operations: [dec]
switches:
  architecture: units
  keccak_rounds: 1
  overlap: [true, false]
  sponge_state: [registers, ram]
  sponge_cores: [1, 2]
  butterflies: [1, 2, 4, 8, 16]
  sampler_width: [1, 4]
  packer_width: [1, 4]
  argument_bytes: [2, 8]
  memories: [by_depth, block]
