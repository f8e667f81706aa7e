format: 1
name: dilithium
description: The CRYSTALS-Dilithium signature scheme of round 3, version 3.1, with deterministic signing.

constants: {fips: false, q: 8380417, tr_bytes: 32, c_tilde_bytes: 32, widest_field: 24}

# w1 takes w1_values = (q - 1) / (2 gamma2) values.
param_sets:
  dilithium2: {k: 4, l: 4, eta: 2, tau: 39, log_gamma1: 17, w1_values: 44, omega: 80}
  dilithium3: {k: 6, l: 5, eta: 4, tau: 49, log_gamma1: 19, w1_values: 16, omega: 55}
  dilithium5: {k: 8, l: 7, eta: 2, tau: 60, log_gamma1: 19, w1_values: 16, omega: 75}
default_param_set: dilithium3

settings:
  max_message_bytes:
    description: The size of the array m. Signing and verification return -1 for a longer message.
    default: 8192
    range: [33, 1048576]

helpers: [program.py, common/units/helpers.py, dpu/program.py, dpu/schedule.py, dpu/tables.py]

derived:
  beta: tau * eta
  gamma1: 2 ** log_gamma1
  gamma2: (q - 1) // (2 * w1_values)
  s_bits: clog2(2 * eta + 1)
  z_bits: log_gamma1 + 1
  w1_bits: clog2(w1_values)
  pk_bytes: 32 + 320 * k
  sk_bytes: 64 + tr_bytes + 32 * s_bits * (l + k) + 416 * k
  sig_bytes: c_tilde_bytes + 32 * z_bits * l + omega + k

# Rejection sampling takes cycles that vary by design. The C declares the values on which they may depend.
operations:
  keygen:
    top: crypto_sign_keypair
    constant_time: true
    wipes: architecture == "units"
    arguments:
      pk: {length: pk_bytes, direction: out}
      sk: {length: sk_bytes, direction: out}
      coins: {length: 32, secret: true}
  sign:
    top: crypto_sign_signature
    constant_time: true
    wipes: architecture == "units"
    arguments:
      sig: {length: sig_bytes, direction: out}
      m: {length: max_message_bytes}
      mlen: {type: uint32_t}
      sk: {length: sk_bytes, secret: [[32, 64], [64 + tr_bytes, sk_bytes]]}
  verify:
    top: crypto_sign_verify
    arguments:
      sig: {length: sig_bytes}
      m: {length: max_message_bytes}
      mlen: {type: uint32_t}
      pk: {length: pk_bytes}
  all:
    top: crypto_sign_core
    serves:
      commands: signature
      level: max(k - 3, 2)
      key_hash: shake_256
      key_hash_bytes: tr_bytes
      key_hash_at: 64
      switches: {architecture: units}

switch_groups:
  - {file: common/pipeline.yaml, when: architecture == "sequential"}
  - {file: common/auto_pipeline.yaml, when: architecture == "sequential" and not pipeline}
  - {file: common/keccak.yaml, when: architecture == "sequential"}
  - {file: common/ntt.yaml, when: architecture == "sequential"}
  - {file: common/units/units.yaml, when: architecture == "units"}

switches:
  architecture:
    description: >-
      Functions that run one after another; a DPU, which is one array of processing elements over a bank of polynomials;
      or a program on the library of units. The last two have switches of their own.
    kind: code
    values: [sequential, dpu, units]
    default: sequential
  dpu_elements:
    description: Processing elements in the DPU's array, each a butterfly or a multiply-add per cycle.
    kind: code
    values: [4, 8, 16, 32, 64, 128, 256]
    default: 4
    when: architecture == "dpu"
  keccak_rounds: {when: architecture != "units" or sponge_state == "registers"}
  packer_width: {values: [1, 2]}
  linear_passes:
    description: >-
      A loop for each step on a vector and on its polynomials, or loops of equal length fused: one over the
      polynomials, and one over the coefficients between two transforms.
    kind: code
    values: [separate, fused]
    default: separate
    when: architecture == "sequential"
  loop_merge:
    description: Have the tool merge each product of the matrix with the addition that follows it.
    kind: directive
    when: architecture == "sequential" and linear_passes == "separate"
  coefficient_lanes:
    description: >-
      The factor by which the polynomials are partitioned and the loops over coefficients unrolled; with ntt_unroll, the
      butterflies too.
    kind: directive
    values: [1, 2, 4, 8]
    default: 1
    when: architecture == "sequential" and linear_passes == "separate" and ntt_loops == "nest"
  arithmetic:
    description: An NTT, an inverse and a polynomial multiplier wherever they are called, or one of each for the operation.
    kind: directive
    values: [per_caller, shared]
    default: per_caller
    when: architecture == "sequential"
  buffers:
    description: An array for each polynomial or vector, or one for those whose lifetimes do not overlap.
    kind: code
    values: [separate, reused]
    default: separate
    when: architecture == "sequential" and (operation != "keygen" or linear_passes == "separate")
  copies:
    description: Copy a sampled vector before its NTT, or have the sampler write both arrays at once.
    kind: code
    values: [kept, removed]
    default: kept
    operations: [keygen, sign]
    when: architecture == "sequential" and (operation == "sign" or linear_passes == "separate")
  matrix:
    description: Sample the whole matrix first, or each entry just before its product, again in every attempt to sign.
    kind: code
    values: [stored, streamed]
    default: stored
    when: architecture == "sequential" or (architecture == "units" and (operation == "sign" or operation == "all" and serves_sign))
  sampling:
    description: Squeeze bytes into a buffer and sample from that, or sample straight from the Keccak state.
    kind: code
    values: [buffered, direct]
    default: buffered
    when: architecture == "sequential"
  stream_partition:
    description: Partition the samplers' buffers of squeezed bytes, so that a lane of the state is stored in one cycle.
    kind: directive
    when: >-
      architecture == "sequential"
      and sampling == "buffered" and keccak_state == "ram" and keccak_core == "per_hash"
  sampler_lanes:
    description: The factor by which the matrix's rejection loop is unrolled.
    kind: directive
    values: [1, 2, 4, 8]
    default: 1
    when: architecture == "sequential" and sampling == "buffered"
  multipliers:
    description: Leave the multipliers to the tool, or bind them to DSPs, those by a constant to fabric, or all to fabric.
    kind: directive
    values: [auto, dsp, constants_in_fabric, fabric]
    default: auto
    when: architecture == "sequential"

oracle:
  kind: nist_sign
  randombytes: {keygen: [32]}
  digests: digests.yaml
  model: oracle.py
