design: saber
operations: [enc]
switches:
  architecture: units
  keccak_rounds: 1
  overlap: [true, false]
  sponge_state: [registers, ram]
  butterflies: [1, 4, 8, 16, 32]
  sampler_width: [1, 4]
  packer_width: [1, 4]
  argument_bytes: [2, 8]
  memories: [by_depth, block]
