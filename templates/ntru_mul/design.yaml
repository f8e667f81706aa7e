format: 1
name: ntru_mul
description: The polynomial product of NTRUEncrypt, in Z_q[x] / (x^n - 1).

param_sets:
  ntru-pke-443: {n: 443}
  ntru-pke-743: {n: 743}
default_param_set: ntru-pke-743

constants: {log_q: 11}

derived:
  q: 2 ** log_q

operations:
  mul:
    top: poly_mul
    constant_time: true
    arguments:
      r: {type: uint16_t, length: n, direction: out}
      a: {type: uint16_t, length: n, range: [0, q - 1], secret: true}
      b: {type: uint16_t, length: n, range: [0, q - 1], secret: true}
  mul_ternary:
    top: poly_mul_ternary
    constant_time: true
    arguments:
      r: {type: uint16_t, length: n, direction: out}
      a: {type: uint16_t, length: n, range: [0, q - 1], secret: true}
      b: {type: int8_t, length: n, range: [-1, 1], secret: true}

switch_groups:
  - {file: common/pipeline.yaml, when: product == "schoolbook"}
  - {file: common/auto_pipeline.yaml, when: product == "schoolbook" and not pipeline}
  - {file: common/rotation.yaml, when: product == "rotation"}

switches:
  product:
    description: The schoolbook's two loops over memory, or a ring of sums that rotates past a row of lanes.
    kind: code
    values: [schoolbook, rotation]
    default: schoolbook
  product_lanes:
    description: The factor by which the schoolbook's inner loop is unrolled, and its arrays partitioned.
    kind: directive
    values: [1, 2, 4, 8, 16, 32, 64]
    default: 1
    when: product == "schoolbook"
  product_terms:
    description: >-
      Multiply, or select among a few multiples of a, which needs no DSP. A b that is not ternary is then taken two bits
      at a time.
    kind: code
    values: [multiply, select]
    default: multiply
    when: operation == "mul_ternary" or product == "rotation"

oracle:
  kind: model
  model: oracle.py
