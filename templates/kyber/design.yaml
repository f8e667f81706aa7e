format: 1
name: kyber
description: The CRYSTALS-Kyber key encapsulation mechanism of round 3 (version 3.02).

constants: {q: 3329, root: 17, eta2: 2, fips: false, widest_field: 12}
param_sets:
  kyber512: {k: 2, eta1: 3, du: 10, dv: 4}
  kyber768: {k: 3, eta1: 2, du: 10, dv: 4}
  kyber1024: {k: 4, eta1: 2, du: 11, dv: 5}
default_param_set: kyber768
helpers: [compression.py, program.py, common/units/helpers.py, common/reduction.py, common/ntt_2x2.py]

derived:
  pk_bytes: 384 * k + 32
  sk_bytes: 384 * k + pk_bytes + 64
  ct_bytes: 32 * (du * k + dv)

operations:
  keygen:
    top: crypto_kem_keypair
    constant_time: true
    wipes: architecture == "units"
    arguments:
      pk: {length: pk_bytes, direction: out}
      sk: {length: sk_bytes, direction: out}
      coins: {length: 64, secret: true}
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
      # Between s and z lie the public key and its hash.
      sk: {length: sk_bytes, secret: [[0, 384 * k], [sk_bytes - 32, sk_bytes]]}
  all:
    top: crypto_kem_core
    serves: {commands: kem, level: 2 * k - 3, key_hash: sha3_256, key_hash_bytes: 32, switches: {architecture: units}}

switch_groups:
  - {file: common/pipeline.yaml, when: architecture == "sequential"}
  - {file: common/auto_pipeline.yaml, when: architecture == "sequential"}
  - {file: common/keccak.yaml, when: architecture == "sequential"}
  - {file: common/ntt.yaml, when: architecture == "sequential" and not verilog_ntt and not ntt_2x2}
  - {file: common/ntt_2x2.yaml, when: architecture == "sequential" and not verilog_ntt}
  - {file: common/reduction.yaml, when: architecture == "sequential"}
  - {file: common/units/units.yaml, when: architecture == "units"}

switches:
  architecture:
    description: Functions that run one after another, or a program on the library of units, which have switches of their own.
    kind: code
    values: [sequential, units]
    default: sequential
  keccak_rounds: {when: architecture == "sequential" or sponge_state == "registers"}
  # The paper's baseline was pipelined by the tool.
  auto_pipeline: {default: true}
  verilog_ntt:
    description: The NTT and its inverse as Verilog blackboxes, each a 2-parallel delay-feedback pipeline.
    kind: code
    when: architecture == "sequential"
  linear_passes:
    description: >-
      A loop for each step of multiplying, adding, reducing, compressing and packing, or one loop for all the steps
      that follow each other.
    kind: code
    values: [separate, fused]
    default: separate
    when: architecture == "sequential"
  loop_merge:
    description: Have the tool merge the separate loops that add and reduce a polynomial.
    kind: directive
    when: architecture == "sequential" and linear_passes == "separate"
  coefficient_lanes:
    description: >-
      The factor by which the polynomials are partitioned and the loops over coefficients unrolled; with ntt_unroll, the
      butterflies too.
    kind: directive
    values: [1, 2, 4, 8]
    default: 1
    when: >-
      architecture == "sequential"
      and linear_passes == "separate" and ntt_loops == "nest" and not verilog_ntt and not ntt_2x2
  arithmetic:
    description: >-
      An NTT, an inverse, a polynomial multiplier and a noise sampler wherever they are called, or one of each for
      the operation.
    kind: directive
    values: [per_caller, shared]
    default: per_caller
    when: architecture == "sequential"
  buffers:
    description: >-
      An array for each vector and polynomial, or three arrays for them all, with each row finished before the next
      begins. Only those three let `arithmetic` share every unit.
    kind: code
    values: [separate, reused]
    default: separate
    when: architecture == "sequential"
  copies:
    description: >-
      Copy the public key and the ciphertext to the outputs and each seed next to its index, or write the bytes where
      they are needed in the first place.
    kind: code
    values: [kept, removed]
    default: kept
    when: architecture == "sequential"
  matrix:
    description: Sample the whole matrix first, or each entry just before its product.
    kind: code
    values: [stored, streamed]
    default: stored
    when: architecture == "sequential"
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

retired:
  {architecture: {values: {engines: units}}, engine_butterflies: {successor: butterflies}, engines/schedule.py: null, engines/tables.py: null}

blackboxes:
  kyber_ntt: &pipelined_transform
    when: verilog_ntt
    verilog: hybrid/transform.v.j2
    latency: 292
    arguments:
      r: {type: int16_t, length: 256, direction: inout, ports: 2}
    resources: {lut: 2280, ff: 1300, dsp: 14}
  kyber_inverse_ntt: *pipelined_transform

oracle:
  kind: nist_kem
  randombytes: {keygen: [32, 32], enc: [32]}
  digests: digests.yaml
  model: oracle.py
