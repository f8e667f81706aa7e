format: 1
name: ml-kem
description: ML-KEM (FIPS 203), with its checks of both keys.
extends: kyber

constants: {fips: true}
param_sets:
  ml-kem-512: {k: 2, eta1: 3, du: 10, dv: 4}
  ml-kem-768: {k: 3, eta1: 2, du: 10, dv: 4}
  ml-kem-1024: {k: 4, eta1: 2, du: 11, dv: 5}
  ml-kem-any: {joins: [ml-kem-512, ml-kem-768, ml-kem-1024]}
default_param_set: ml-kem-768

oracle:
  randombytes: {keygen: [64], enc: [32]}
  digests: digests.yaml
