format: 1
name: saber
description: The Saber key encapsulation mechanism of round 3.

# `rank` is the specification's l, `eta` its mu / 2 and `log_t` its epsilon_T.
param_sets:
  lightsaber: {rank: 2, eta: 5, log_t: 3}
  saber: {rank: 3, eta: 4, log_t: 4}
  firesaber: {rank: 4, eta: 3, log_t: 6}
default_param_set: saber

constants: {n: 256, log_q: 13, log_p: 10, widest_field: 13, sponge_cores: 1}
helpers: [program.py, common/units/helpers.py]

derived:
  q_vector_bytes: rank * n * log_q // 8
  p_vector_bytes: rank * n * log_p // 8
  pk_bytes: p_vector_bytes + 32
  sk_bytes: q_vector_bytes + pk_bytes + 64
  ct_bytes: p_vector_bytes + n * log_t // 8

operations:
  keygen:
    top: crypto_kem_keypair
    constant_time: true
    wipes: architecture == "units"
    arguments:
      pk: {length: pk_bytes, direction: out}
      sk: {length: sk_bytes, direction: out}
      coins: {length: 96, secret: true}
  enc:
    top: crypto_kem_enc
    constant_time: true
    wipes: architecture == "units"
    arguments:
      ct: {length: ct_bytes, direction: out}
      ss: {length: 32, direction: out}
      pk: {length: pk_bytes}
      coins: {length: 32, secret: true}
  dec:
    top: crypto_kem_dec
    constant_time: true
    wipes: architecture == "units"
    arguments:
      ss: {length: 32, direction: out}
      ct: {length: ct_bytes}
      sk: {length: sk_bytes, secret: [[0, q_vector_bytes], [sk_bytes - 32, sk_bytes]]}
  all:
    top: crypto_kem_core
    serves: {commands: kem, level: 2 * rank - 3, key_hash: sha3_256, key_hash_bytes: 32, switches: {architecture: units}}

switch_groups:
  - {file: common/pipeline.yaml, when: architecture == "stepwise"}
  - {file: common/auto_pipeline.yaml, when: architecture == "stepwise"}
  - common/keccak.yaml
  - {file: common/units/units.yaml, when: architecture == "units"}

switches:
  architecture:
    description: A function for each step of the specification, or a program on the library of units, which have switches of their own.
    kind: code
    values: [stepwise, units]
    default: stepwise
  sponge_cores: null
  keccak_rounds: {when: architecture == "stepwise" or sponge_state == "registers"}
  keccak_state: {when: architecture == "stepwise"}
  keccak_core: {when: architecture == "stepwise"}
  keccak_storage:
    when: architecture == "stepwise" and keccak_state == "ram" and keccak_core == "per_hash"
  keccak_allocation:
    when: architecture == "stepwise" and keccak_state == "ram" and keccak_core == "per_hash"
  # The paper describes its Saber baseline with the tool's own pipelining on.
  auto_pipeline: {default: true}
  product:
    description: >-
      Toom-Cook-4 over two levels of Karatsuba, or a schoolbook product that uses the secret's smallness and needs no DSP.
    kind: code
    values: [toom_cook, schoolbook]
    default: toom_cook
    when: architecture == "stepwise"
  schoolbook_lanes:
    description: Terms per cycle of the schoolbook product.
    kind: code
    values: [1, 2, 4, 8, 16, 32, 64, 128, 256]
    default: 1
    when: product == "schoolbook"
  evaluation:
    description: A loop to evaluate each of Toom-Cook's operands, or one loop for both.
    kind: code
    values: [separate, fused]
    default: separate
    when: architecture == "stepwise" and product == "toom_cook"
  operand_partition:
    description: Partition Toom-Cook's operands into halves, so that one cycle reads a coefficient of all four limbs.
    kind: directive
    when: architecture == "stepwise" and product == "toom_cook"
  karatsuba_loops:
    description: >-
      Karatsuba's nest runs over the two operands and sums in memory, or has the output's index outermost and sums in
      registers.
    kind: code
    values: [reference, interchanged]
    default: reference
    when: architecture == "stepwise" and product == "toom_cook"
  karatsuba_pipeline:
    description: Which loop of Karatsuba's nest is pipelined. The outer one unrolls the inner, for 16 times the multipliers.
    kind: directive
    values: [inner, outer]
    default: inner
    when: architecture == "stepwise" and product == "toom_cook" and karatsuba_loops == "reference" and pipeline
  karatsuba_partition:
    description: Partition Karatsuba's arrays into the banks that a trip of its pipelined loop needs.
    kind: directive
    when: architecture == "stepwise" and product == "toom_cook"
  karatsuba_units:
    description: How many of Toom-Cook's seven Karatsuba products run at once.
    kind: directive
    values: [7, 4, 2, 1]
    default: 7
    when: architecture == "stepwise" and product == "toom_cook"
  loop_merge:
    description: Ask the tool to merge the two evaluation loops, and the loops that clear Karatsuba's sums.
    kind: directive
    when: architecture == "stepwise" and product == "toom_cook" and (evaluation == "separate" or karatsuba_loops == "reference")
  interpolation_loops:
    description: >-
      The loops over which Toom-Cook's interpolation is split. With more than one, each access stays in one bank of a
      partitioned product.
    kind: code
    values: [1, 2, 4]
    default: 1
    when: architecture == "stepwise" and product == "toom_cook"
  interpolation_lanes:
    description: The factor by which the single interpolation loop and its clearing are unrolled, and the product partitioned.
    kind: directive
    values: [1, 2, 4, 8]
    default: 1
    when: architecture == "stepwise" and product == "toom_cook" and interpolation_loops == 1
  generation:
    description: >-
      Generate the matrix and then the secret, or both in a function of their own, the secret with its own Keccak core.
    kind: code
    values: [in_sequence, parallel]
    default: in_sequence
    when: architecture == "stepwise"
  multiplier:
    description: A multiplier for the matrix-vector product and for each inner product, or one for them all.
    kind: directive
    values: [per_caller, shared]
    default: per_caller
    operations: [enc, dec]
    when: architecture == "stepwise"
  buffers:
    description: An array for each polynomial, or three that hold them all in turn.
    kind: code
    values: [separate, reused]
    default: separate
    operations: [enc, dec]
    when: architecture == "stepwise"

retired:
  architecture: {values: {streamed: units}}
  rotation_lanes: {successor: butterflies, values: {64: 4, 128: 8, 256: 16}}
  drain_lanes: null

oracle:
  kind: nist_kem
  randombytes: {keygen: [32, 32, 32], enc: [32]}
  digests: digests.yaml
  model: oracle.py
