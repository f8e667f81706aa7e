format: 1
name: ntt
description: The NTT and the polynomial product of NewHope and Kyber, in Z_q[x] / (x^n + 1).

# psi has order 2^(layers + 1). 3329 has no root of order 512, so its transform stops at pairs of coefficients.
param_sets:
  newhope512: {n: 512, q: 12289, psi: 10968, layers: 9}
  newhope1024: {n: 1024, q: 12289, psi: 7, layers: 10}
  kyber-r1: {n: 256, q: 7681, psi: 62, layers: 8}
  kyber-r2: {n: 256, q: 3329, psi: 17, layers: 7}
default_param_set: newhope1024

settings:
  polynomials:
    description: The polynomials in each argument, one after another. Each is treated on its own.
    default: 1
    range: [1, 4]

derived:
  length: polynomials * n
  in_pairs: 2 ** layers < n

helpers: [common/reduction.py, common/ntt_2x2.py]

operations:
  forward:
    top: poly_ntt
    constant_time: true
    arguments: &unary
      r: &result {type: uint16_t, length: length, direction: out}
      a: &operand {type: uint16_t, length: length, range: [0, q - 1], secret: true}
  inverse: {top: poly_inverse_ntt, constant_time: true, arguments: *unary}
  psi_scale: {top: poly_psi_scale, constant_time: true, arguments: *unary}
  psi_unscale: {top: poly_psi_unscale, constant_time: true, arguments: *unary}
  pointwise:
    top: poly_pointwise
    constant_time: true
    arguments: &binary {r: *result, a: *operand, b: *operand}
  mul: {top: poly_mul, constant_time: true, arguments: *binary}
  mul_transformed: {top: poly_mul_transformed, constant_time: true, arguments: *binary}

switch_groups:
  - common/ntt_2x2.yaml
  - common/reduction.yaml
  - {file: common/pipeline.yaml, when: not ntt_2x2}
  - {file: common/auto_pipeline.yaml, when: not ntt_2x2}
  - {file: common/ntt.yaml, when: not ntt_2x2, operations: &transforming [forward, inverse, mul, mul_transformed]}

switches:
  units:
    description: The 2x2 units side by side. Each takes a polynomial, and all share one control and one table.
    kind: code
    values: [1, 2, 3, 4]
    default: 1
    when: ntt_2x2
    allow: value <= polynomials
  coefficient_lanes:
    description: The factor by which the transform's memory is partitioned, and the nest's butterflies unrolled.
    kind: directive
    values: [1, 2, 4, 8]
    default: 1
    operations: *transforming
    when: ntt_unroll

oracle:
  kind: model
  model: oracle.py
