format: 1
name: falcon
description: Verification of Falcon signatures, version 1.2 of round 3, padded or not. It is not FN-DSA, and it cannot sign.

constants: {q: 12289, widest_field: 14}

# No signature within the bound on the squared norm is longer than sig_bytes.
param_sets:
  falcon-512: {log_n: 9, bound: 34034726, padded_bytes: 666, sig_bytes: 752}
  falcon-1024: {log_n: 10, bound: 70265242, padded_bytes: 1280, sig_bytes: 1462}
default_param_set: falcon-512

settings:
  max_message_bytes:
    description: The size of the array m. Verification returns -1 for a longer message.
    default: 8192
    range: [264, 1048576]

helpers: [program.py, common/units/helpers.py]

derived:
  n: 2 ** log_n
  pk_bytes: 1 + 14 * n // 8

operations:
  verify:
    top: crypto_sign_verify
    arguments:
      sig: {length: sig_bytes}
      m: {length: max_message_bytes}
      mlen: {type: uint32_t}
      pk: {length: pk_bytes}
      siglen: {type: uint32_t}

switch_groups:
  - {file: common/pipeline.yaml, when: architecture == "sequential"}
  - {file: common/auto_pipeline.yaml, when: architecture == "sequential" and not pipeline}
  - {file: common/ntt.yaml, when: architecture == "sequential"}
  - {file: common/keccak.yaml, when: architecture == "sequential"}
  - {file: common/units/units.yaml, when: architecture == "units"}

switches:
  architecture:
    description: The specification's loops, one after another, or a program on the library of units.
    kind: code
    values: [sequential, units]
    default: sequential
  keccak_rounds: {when: architecture != "units" or sponge_state == "registers"}
  # There is one hash.
  sponge_cores: {values: [1]}
  keccak_core: {values: [per_hash]}
  keccak_allocation: {values: [per_step, per_hash]}

oracle:
  kind: model
  model: oracle.py
