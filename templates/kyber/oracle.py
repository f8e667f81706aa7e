"""Decapsulation's answer to a forged ciphertext, worked out without the C."""

import hashlib


def rejection_secret(sk, ct, context):
    return hashlib.shake_256(sk[-32:] + hashlib.sha3_256(ct).digest()).digest(32)
