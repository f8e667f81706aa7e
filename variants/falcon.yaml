format: 1
presets:
  baseline:
    description: The specification's loops, with no pragma.
  best:
    description: The variant of the library of units that was chosen for a low LAP with falcon-512, on the builtin backend (results/reference).
    switches: {architecture: units, keccak_rounds: 1, butterflies: 8, sampler_width: 2, packer_width: 4, argument_bytes: 8}
  small:
    description: The small end of the library of units, in LUTs. Its memories are all block RAM.
    switches: {architecture: units, overlap: false, sponge_state: ram, butterflies: 1, memories: block}
  fast:
    description: The fast end of the library of units, with one Keccak round per cycle.
    switches: {architecture: units, keccak_rounds: 1, butterflies: 32, sampler_width: 4, packer_width: 4, argument_bytes: 8, channel_depth: 2}
