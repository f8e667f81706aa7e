"""Cases that the first official records do not reach, for Kyber and ML-KEM, answered without the C."""

import hashlib
from itertools import product

_REFUSED = -1
_THREE_BLOCKS = 3 * 168
_ARGUMENTS = {
    "keygen": (["coins"], ["pk", "sk"]),
    "enc": (["pk", "coins"], ["ct", "ss"]),
    "dec": (["ct", "sk"], ["ss"]),
}


def rejection_secret(sk, ct, context):
    tail = ct if context.constants.fips else hashlib.sha3_256(ct).digest()
    return hashlib.shake_256(sk[-32:] + tail).digest(32)


def gate_cases(operation, context):
    """The faults in keys are the smallest, and lie where a check that stops short would miss them."""
    sizes, cases = context.constants, [_with_fourth_block(operation, context)]
    if operation == "dec":
        cases.append(_with_v_altered(context))
    if sizes.fips and operation == "enc":
        cases.append(_with_coefficient(context, 256 * sizes.k - 1, sizes.q))
    if sizes.fips and operation == "dec":
        cases.append(_with_flipped_byte(context, sizes.sk_bytes - 33))
    return cases


def full_cases(operation, context):
    sizes = context.constants
    if not sizes.fips or operation == "keygen":
        return []
    if operation == "enc":
        places = [256 * row + column for row in range(sizes.k) for column in (0, 1, 254)]
        return [_with_coefficient(context, place, value) for place in places for value in (sizes.q, 4095)]
    offsets = (384 * sizes.k, sizes.sk_bytes - 65, sizes.sk_bytes - 64)
    return [_with_flipped_byte(context, offset) for offset in offsets]


def _with_fourth_block(operation, context):
    index, record = next(
        (index, record)
        for index, record in enumerate(context.records)
        if _needs_fourth_block(record["pk"][-32:], context.constants)
    )
    values = {**record, "coins": record.get(f"{operation}_coins")}
    inputs, expected = ({name: values[name] for name in names} for names in _ARGUMENTS[operation])
    return context.case(operation, f"record {index}, whose matrix needs a fourth block", inputs, expected, 0)


def _needs_fourth_block(rho, sizes):
    for entry in product(range(sizes.k), repeat=2):
        stream = int.from_bytes(hashlib.shake_128(rho + bytes(entry)).digest(_THREE_BLOCKS), "little")
        if sum(stream >> shift & 0xFFF < sizes.q for shift in range(0, 8 * _THREE_BLOCKS, 12)) < 256:
            return True
    return False


def _with_v_altered(context):
    """The lowest bit of v's last coefficient leaves m and so u as they were: only comparing v can tell."""
    record = context.records[0]
    ct = record["ct"][:-1] + bytes([record["ct"][-1] ^ 1 << 8 - context.constants.dv])
    expected = {"ss": rejection_secret(record["sk"], ct, context)}
    return context.case("dec", "record 0 with v altered by one", {"ct": ct, "sk": record["sk"]}, expected, 0)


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
