format: 1
description: Whatever program a test gives it, as the constants `ring` and `write`.
constants: {widest_field: 16}
helpers: [common/units/helpers.py]
operations:
  run:
    arguments:
      out: {length: 16384, direction: out}
      data: {length: 16384}
  read_message:
    arguments:
      out: {length: 16384, direction: out}
      data: {length: 16384}
      m: {length: 512}
      mlen: {type: uint32_t}
switch_groups: [common/units/units.yaml]
switches:
  keccak_rounds: {description: Rounds per cycle., kind: code, values: [1, 2], default: 1}
