format: 1
name: slh-dsa
description: SLH-DSA (FIPS 205) with SHAKE, and a context string. Signing is hedged, or deterministic if rnd is PK.seed.

# A ctxlen of internal_ctxlen, "INTL" in ASCII, asks for the internal function. The rest is for the baseline's Keccak.
constants:
  internal_ctxlen: 0x494E544C
  keccak_state: ram
  keccak_core: per_hash
  keccak_storage: auto
  keccak_allocation: per_step

param_sets:
  slh-dsa-shake-128s: {n: 16, h: 63, d: 7, a: 12, k: 14}
  slh-dsa-shake-128f: {n: 16, h: 66, d: 22, a: 6, k: 33}
  slh-dsa-shake-192s: {n: 24, h: 63, d: 7, a: 14, k: 17}
  slh-dsa-shake-192f: {n: 24, h: 66, d: 22, a: 8, k: 33}
  slh-dsa-shake-256s: {n: 32, h: 64, d: 8, a: 14, k: 22}
  slh-dsa-shake-256f: {n: 32, h: 68, d: 17, a: 9, k: 35}
default_param_set: slh-dsa-shake-128f

settings:
  max_message_bytes:
    description: The size of the array m. Signing and verification return -1 for a longer message.
    default: 8192
    range: [33, 1048576]

derived:
  h_prime: h // d
  wots_len: 2 * n + 3
  md_bytes: ceil_div(k * a, 8)
  tree_bytes: ceil_div(h - h_prime, 8)
  digest_bytes: md_bytes + tree_bytes + ceil_div(h_prime, 8)
  digest_lanes: ceil_div(digest_bytes, 8)
  pk_bytes: 2 * n
  sk_bytes: 4 * n
  sig_bytes: (1 + k * (1 + a) + h + d * wots_len) * n
  hashes_in_tree: 2 ** h_prime * wots_len * 16

# On a PC, the slowest variant's C gets 20 microseconds for a hash.
operations:
  keygen:
    top: crypto_sign_keypair
    constant_time: true
    wipes: architecture == "units"
    seconds: ceil_div(hashes_in_tree, 50000)
    arguments:
      pk: {length: pk_bytes, direction: out}
      sk: {length: sk_bytes, direction: out}
      coins: {length: 3 * n, secret: [0, 2 * n]}
  sign:
    top: crypto_sign_signature
    constant_time: true
    wipes: architecture == "units"
    seconds: ceil_div(d * hashes_in_tree + 3 * k * 2 ** a, 50000)
    arguments:
      sig: {length: sig_bytes, direction: out}
      m: {length: max_message_bytes}
      mlen: {type: uint32_t}
      sk: {length: sk_bytes, secret: [0, 2 * n]}
      ctx: {length: 255}
      ctxlen: {type: uint32_t}
      rnd: {length: n, secret: true}
  verify:
    top: crypto_sign_verify
    arguments:
      sig: {length: sig_bytes}
      m: {length: max_message_bytes}
      mlen: {type: uint32_t}
      pk: {length: pk_bytes}
      ctx: {length: 255}
      ctxlen: {type: uint32_t}
  all:
    top: crypto_sign_core
    serves:
      commands: signature_in_pieces
      level: n // 4 - 3
      pieces: [[k, (1 + a) * n], [d, (wots_len + h_prime) * n]]
      session_bytes: 8 + max(2 * n + 400, 8 * digest_lanes + k * n) * max(serves_sign, serves_verify)
      switches: {architecture: units}

switch_groups:
  - {file: common/pipeline.yaml, when: architecture == "sequential"}
  - {file: common/units/hasher/switches.yaml, when: architecture == "units"}

switches:
  architecture:
    description: The standard's loops over bytes, or a program on the library's hasher, which has switches of its own.
    kind: code
    values: [sequential, units]
    default: sequential
  keccak_rounds:
    description: Keccak rounds in a cycle, in each core.
    kind: code
    values: [2, 1]
    default: 2
    when: architecture != "units" or sponge_state == "registers"
  subtree_leaves: {operations: [sign, all]}
  argument_bytes: {operations: [sign, verify, all]}

oracle:
  kind: nist_sign
  randombytes: {keygen: [3 * n], sign: [n]}
  digests: digests.yaml
  model: oracle.py
