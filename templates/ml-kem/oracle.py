"""Forged ciphertexts and malformed keys, answered without the C."""

import hashlib

_REFUSED = -1


def rejection_secret(sk, ct, context):
    return hashlib.shake_256(sk[-32:] + ct).digest(32)


def gate_cases(operation, context):
    """The smallest faults, where a check that stops short would miss them."""
    if operation == "enc":
        return [_with_coefficient(context, 256 * context.constants.k - 1, context.constants.q)]
    return [_with_flipped_byte(context, context.constants.sk_bytes - 33)] if operation == "dec" else []


def full_cases(operation, context):
    sizes = context.constants
    if operation == "enc":
        places = [256 * row + column for row in range(sizes.k) for column in (0, 1, 254)]
        return [_with_coefficient(context, place, value) for place in places for value in (sizes.q, 4095)]
    offsets = (384 * sizes.k, sizes.sk_bytes - 65, sizes.sk_bytes - 64)
    return [_with_flipped_byte(context, offset) for offset in offsets] if operation == "dec" else []


def _with_coefficient(context, place, value):
    record = context.records[0]
    packed = int.from_bytes(record["pk"], "little") & ~(0xFFF << 12 * place) | value << 12 * place
    inputs = {"pk": packed.to_bytes(len(record["pk"]), "little"), "coins": record["enc_coins"]}
    return context.case("enc", f"a key whose coefficient {place} is {value}", inputs, returns=_REFUSED)


def _with_flipped_byte(context, offset):
    record = context.records[0]
    sk = bytearray(record["sk"])
    sk[offset] ^= 0x80
    inputs = {"ct": record["ct"], "sk": bytes(sk)}
    return context.case("dec", f"a key with byte {offset} altered", inputs, returns=_REFUSED)
