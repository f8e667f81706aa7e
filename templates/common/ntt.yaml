format: 1
switches:
  ntt_loops:
    description: >-
      The NTT and its inverse as a nest of layer, block and butterfly, or as one pipelined loop of fixed length per
      layer, with its false dependences declared.
    kind: code
    values: [nest, flat]
    default: nest
  ntt_independent:
    description: Pipeline the nest's innermost loop and declare its butterflies independent.
    kind: directive
    when: ntt_loops == "nest"
  ntt_unroll:
    description: >-
      Unroll the nest's loop over layers, so that each layer has fixed bounds and can be flattened. The layers share
      their multipliers.
    kind: directive
    when: ntt_independent
  ntt_memory:
    description: >-
      What the flat NTT works in: the polynomial's own memory (II 2), two of its own in turn (II 1), or banks
      that are each read and written once per cycle (II 1).
    kind: code
    values: [in_place, second, partitioned]
    default: in_place
    when: ntt_loops == "flat"
  ntt_butterflies:
    description: Butterflies per cycle of the partitioned NTT.
    kind: code
    values: [1, 2, 4, 8, 16]
    default: 1
    when: ntt_memory == "partitioned"
