format: 1
presets:
  best:
    description: The variant on the hasher that was chosen for a low LAP with slh-dsa-shake-128f, on the builtin backend (results/reference).
    switches: {architecture: units, keccak_rounds: 1, argument_bytes: 8}
  small:
    description: The small end of the hasher, in LUTs. Its memories are all block RAM.
    switches: {architecture: units, sponge_state: ram, memories: block}
  fast:
    description: The fast end of the hasher, with one Keccak round per cycle.
    switches: {architecture: units, keccak_rounds: 1, sponge_cores: 6, subtree_leaves: 32, argument_bytes: 8}
