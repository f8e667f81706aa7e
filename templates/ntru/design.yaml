format: 1
name: ntru
description: The NTRU key encapsulation mechanism of round 3, HRSS and HPS.

# `weight` is the number of non-zero coefficients of HPS's g and m.
param_sets:
  ntruhrss701: {n: 701, log_q: 13, hps: false, weight: 0}
  ntruhps2048509: {n: 509, log_q: 11, hps: true, weight: 254}
  ntruhps2048677: {n: 677, log_q: 11, hps: true, weight: 254}
  ntruhps4096821: {n: 821, log_q: 12, hps: true, weight: 510}

derived:
  s3_bytes: ceil_div(n - 1, 5)
  rq_bytes: ceil_div((n - 1) * log_q, 8)
  sample_bytes: n - 1 + (ceil_div(30 * (n - 1), 8) if hps else n - 1)
  sk_bytes: 2 * s3_bytes + rq_bytes + 32

operations:
  keygen:
    top: crypto_kem_keypair
    constant_time: true
    arguments:
      pk: {length: rq_bytes, direction: out}
      sk: {length: sk_bytes, direction: out}
      coins: {length: sample_bytes + 32, secret: true}
  enc:
    top: crypto_kem_enc
    constant_time: true
    arguments:
      ct: {length: rq_bytes, direction: out}
      ss: {length: 32, direction: out}
      pk: {length: rq_bytes}
      coins: {length: sample_bytes, secret: true}
  dec:
    top: crypto_kem_dec
    constant_time: true
    arguments:
      ss: {length: 32, direction: out}
      ct: {length: rq_bytes}
      sk: {length: sk_bytes, secret: true}

switch_groups:
  - common/pipeline.yaml
  - {file: common/auto_pipeline.yaml, when: not pipeline}
  - {file: common/keccak.yaml, operations: [enc, dec]}
  - {file: common/rotation.yaml, when: product == "rotation"}

switches:
  product:
    description: >-
      The loops of the polynomial product: two triangular inner loops; those fused into one; the fused loop
      interchanged with the outer one; a chain of lanes through which the partial sums move; or a ring of sums that
      rotates past a row of lanes.
    kind: code
    values: [reference, fused, interchanged, systolic, rotation]
    default: reference
  product_lanes:
    description: The factor by which the product's inner loop is unrolled.
    kind: directive
    values: [1, 2, 4, 8, 16, 32, 64, 128]
    default: 1
    when: product not in ("systolic", "rotation")
    allow: product != "reference" or value <= 8
  product_partition:
    description: Partition the product's arrays cyclically, a bank per lane.
    kind: directive
    when: product_lanes > 1
  product_duplicate:
    description: Give each of the fused loop's two terms its own copy of the arrays.
    kind: code
    when: product in ("fused", "interchanged")
  systolic_lanes:
    description: Terms per cycle of the systolic product.
    kind: code
    values: [4, 8, 16, 32, 64, 128, 256]
    default: 4
    when: product == "systolic"
  rotation_folds: {default: 8}
  product_terms:
    description: >-
      Multiply, or select among a few multiples of one operand, which needs no DSP. An operand that is not ternary is
      then taken two bits at a time.
    kind: code
    values: [multiply, select]
    default: multiply
    when: operation == "enc" or product == "rotation"
  linear_passes:
    description: >-
      A loop for each step of sampling, lifting, reducing and packing, or one loop for all the steps between two
      products. The fused form has one multiplier, and hashes while that runs.
    kind: code
    values: [separate, fused]
    default: separate
  sponge:
    description: >-
      The Keccak state takes its input a byte at a time, or in 64-bit lanes that turn in a ring; or it is in RAM, under
      the permutation of the library of units.
    kind: code
    values: [bytes, lanes, ram]
    default: bytes
    operations: [enc, dec]
    when: linear_passes == "fused"
  keccak_rounds: {when: sponge != "ram"}
  keccak_state: {when: sponge == "bytes"}
  keccak_core: {when: sponge == "bytes"}
  keccak_storage:
    when: sponge == "bytes" and keccak_state == "ram" and keccak_core == "per_hash"
  keccak_allocation:
    when: sponge == "bytes" and keccak_state == "ram" and keccak_core == "per_hash"
  multiplier:
    description: A multiplier in each of the three functions that call the product, one for them all, or one per call.
    kind: directive
    values: [per_caller, shared, per_call]
    default: per_caller
    operations: [keygen, dec]
    when: linear_passes == "separate"
    allow: >-
      value != "per_call"
      or (operation == "keygen" and product != "rotation" and product_lanes <= 4 and systolic_lanes <= 16)
  buffers:
    description: An array for each polynomial, or one for all whose lifetimes do not overlap.
    kind: code
    values: [separate, reused]
    default: separate
    when: operation != "enc" or linear_passes == "separate"
  inversion:
    description: Five loops for each division step of the inversions modulo 2 and 3, or one.
    kind: code
    values: [separate, fused]
    default: separate
    operations: [keygen]
  inversion_unroll:
    description: The factor by which the separate inversions' loops are unrolled, and their arrays partitioned.
    kind: directive
    values: [1, 2, 4, 8, 16, 32]
    default: 1
    operations: [keygen]
    when: inversion == "separate"
  loop_merge:
    description: Have the tool merge the separate loops of a division step, or those that finish HRSS's lift.
    kind: directive
    when: inversion == "separate" if operation == "keygen" else (linear_passes == "separate" and not hps)
  inversion_lanes:
    description: Coefficients per trip of the fused inversions, bit-sliced into words.
    kind: code
    values: [1, 2, 4, 8, 16, 32, 64]
    default: 1
    operations: [keygen]
    when: inversion == "fused"

oracle:
  kind: nist_kem
  randombytes: {keygen: [sample_bytes, 32], enc: [sample_bytes]}
  digests: digests.yaml
  model: oracle.py
