"""Answers to tampered ciphertexts, worked out without the C."""

from hashlib import sha3_256


def rejection_secret(sk, ct, context):
    return sha3_256(sk[-32:] + sha3_256(ct).digest()).digest()


def gate_cases(operation, context):
    """Flipping the ciphertext's top bit changes the message, and with it every byte of the re-encryption.

    The last coefficient's lowest bit does not, so only a comparison that reaches the last byte refuses it.
    """
    if operation != "dec":
        return []
    sk, ct = context.records[0]["sk"], bytearray(context.records[0]["ct"])
    ct[-1] ^= 1 << (8 - context.constants.log_t)
    inputs, expected = {"ct": bytes(ct), "sk": sk}, {"ss": rejection_secret(sk, ct, context)}
    return [context.case("dec", "record 0 with the last coefficient of ct off by one", inputs, expected, 0)]
