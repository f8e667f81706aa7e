format: 1
switches:
  overlap:
    description: Units that run side by side, with two sides to each buffer between them, or one after another.
    kind: code
    default: true
  sponge_state:
    description: A Keccak state in registers, with its input and output beside the rounds, or in RAM, a lane at a time.
    kind: code
    values: [registers, ram]
    default: registers
  sponge_cores:
    description: Sponges, each with a sampler of its own.
    kind: code
    values: [1, 2, 3]
    default: 1
    when: overlap and sponge_state == "registers"
  butterflies:
    description: Multipliers, which do every transform and product.
    kind: code
    values: [1, 2, 4, 8, 16, 32]
    default: 4
  butterfly_latency:
    description: The stages that a butterfly's pipeline may take. If it needs more, its II rises.
    kind: code
    values: [10, 12, 16, 24]
    default: 12
    when: butterflies >= 8
  sampler_width:
    description: Candidates that a sampler takes per cycle.
    kind: code
    values: [1, 2, 4]
    default: 1
    allow: value <= butterflies
  packer_width:
    description: Coefficients that are packed or unpacked per cycle.
    kind: code
    values: [1, 2, 4]
    default: 1
    allow: value <= butterflies and value * widest_field <= 64
  argument_bytes:
    description: Bytes of an argument per cycle. Two are the two ports of a memory of bytes, and more are one wide word.
    kind: code
    values: [2, 4, 8]
    default: 2
  channel_depth:
    description: Polynomials that one unit can hand to the next in a step.
    kind: code
    values: [1, 2]
    default: 1
    when: overlap
  memories:
    description: LUTRAM for every buffer up to 128 words deep and block RAM for the rest, or one of them for all.
    kind: directive
    values: [by_depth, lutram, block]
    default: by_depth
