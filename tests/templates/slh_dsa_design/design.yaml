format: 1
name: tiny-slh-dsa
description: SLH-DSA with tiny trees, which a test can simulate.
extends: slh-dsa
param_sets:
  tiny-16: {n: 16, h: 4, d: 2, a: 6, k: 3}
  tiny-24: {n: 24, h: 3, d: 3, a: 3, k: 5}
  tiny-32: {n: 32, h: 2, d: 2, a: 9, k: 2}
default_param_set: tiny-16
oracle: {digests: digests.yaml}
