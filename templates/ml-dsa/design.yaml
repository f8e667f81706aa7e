format: 1
name: ml-dsa
description: ML-DSA (FIPS 204), with a context string. Signing is hedged, or deterministic if rnd is all zeros.
extends: dilithium

constants: {fips: true, tr_bytes: 64}

param_sets:
  ml-dsa-44: {k: 4, l: 4, eta: 2, tau: 39, log_gamma1: 17, w1_values: 44, omega: 80, c_tilde_bytes: 32}
  ml-dsa-65: {k: 6, l: 5, eta: 4, tau: 49, log_gamma1: 19, w1_values: 16, omega: 55, c_tilde_bytes: 48}
  ml-dsa-87: {k: 8, l: 7, eta: 2, tau: 60, log_gamma1: 19, w1_values: 16, omega: 75, c_tilde_bytes: 64}
  ml-dsa-any: {joins: [ml-dsa-44, ml-dsa-65, ml-dsa-87]}
default_param_set: ml-dsa-65

operations:
  sign:
    arguments:
      sig: {length: sig_bytes, direction: out}
      m: {length: max_message_bytes}
      mlen: {type: uint32_t}
      sk: {length: sk_bytes, secret: [[32, 64], [64 + tr_bytes, sk_bytes]]}
      ctx: {length: 255}
      ctxlen: {type: uint32_t}
      rnd: {length: 32, secret: true}
  verify:
    arguments:
      sig: {length: sig_bytes}
      m: {length: max_message_bytes}
      mlen: {type: uint32_t}
      pk: {length: pk_bytes}
      ctx: {length: 255}
      ctxlen: {type: uint32_t}

oracle:
  randombytes: {keygen: [32], sign: [32]}
