"""The answer to a tampered ciphertext, worked out without the C."""

from hashlib import sha3_256


def rejection_secret(sk, ct, context):
    return sha3_256(sk[-32:] + sha3_256(ct).digest()).digest()
