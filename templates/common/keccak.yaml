format: 1
switches:
  keccak_rounds:
    description: Keccak rounds in hardware, which is the number per trip of the permutation's loop.
    kind: code
    values: [2, 1]
    default: 2
  keccak_state:
    description: >-
      Where the Keccak state lives. From RAM it is loaded and stored around each permutation; in registers the
      rounds update it in place.
    kind: code
    values: [ram, registers]
    default: ram
  keccak_core:
    description: Whether each hash function has its own Keccak hardware, or one sponge serves them all.
    kind: code
    values: [per_hash, shared]
    default: per_hash
  keccak_storage:
    description: Leave the reference sponge's state to the tool, bind it to LUTRAM, or partition it completely.
    kind: directive
    values: [auto, lutram, partitioned]
    default: auto
    when: keccak_state == "ram" and keccak_core == "per_hash"
  keccak_allocation:
    description: >-
      A permutation in each step of the reference sponge, or by inlining and ALLOCATION one for each hash function, or
      one for the operation.
    kind: directive
    values: [per_step, per_hash, shared]
    default: per_step
    when: keccak_state == "ram" and keccak_core == "per_hash"
