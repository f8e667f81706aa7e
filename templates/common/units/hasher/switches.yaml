format: 1
switches:
  sponge_state:
    description: A Keccak state in registers, or in RAM, a lane at a time.
    kind: code
    values: [registers, ram]
    default: registers
  chain_value:
    description: >-
      Where a chain's value is between two steps: it stays in the Keccak state, whose last round loads the next block, or it
      goes to the memory and back.
    kind: code
    values: [state, memory]
    default: state
    when: sponge_state == "registers"
  sponge_cores:
    description: Keccak cores, which advance as many chains side by side. The first also does every other hash.
    kind: code
    values: [1, 2, 3, 4, 6]
    default: 1
    when: sponge_state == "registers" and chain_value == "state"
  subtree_leaves:
    description: >-
      How a tree is traversed. With 1 it is depth first, on a stack. Otherwise so many leaves are made together and joined
      level by level, and only the roots of these subtrees go on the stack.
    kind: code
    values: [1, 8, 32]
    default: 1
  argument_bytes:
    description: Bytes of the signature per cycle. Two are the two ports of a memory of bytes, and more are one wide word.
    kind: code
    values: [2, 8]
    default: 2
  memories:
    description: LUTRAM or block RAM for the hasher's memories.
    kind: directive
    values: [lutram, block]
    default: lutram
