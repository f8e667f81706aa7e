"""Decapsulation's answers where the official records have none, worked out without the C."""

import hashlib


def rejection_secret(sk, ct, context):
    return hashlib.sha3_256(sk[-32:] + ct).digest()


def gate_cases(operation, context):
    """A flipped bit breaks both of HPS's conditions at once, and would hide a check that is missing."""
    if operation != "dec" or not context.constants.hps:
        return []
    return [_crafted(context, r0=2, weight=context.constants.weight), _crafted(context, r0=1, weight=2)]


def full_cases(operation, context):
    if operation != "dec":
        return []
    weight = context.constants.weight or 2
    return [_crafted(context, r0, weight) for r0 in (-2, -1, 0, 1, 3)] + [_crafted(context, 1, weight + 2)]


def _crafted(context, r0, weight):
    """The ciphertext r0 h + m under the first key, where m = -1 + x - x^2 + ... has `weight` terms.

    HRSS's Lift leaves this m as it is, for it is (x - 1) (1 + x^2 + ...).
    """
    sizes, record = context.constants, context.records[0]
    count, q = sizes.n - 1, 1 << sizes.log_q
    packed_h = int.from_bytes(record["pk"], "little")
    m = [-1, 1] * (weight // 2) + [0] * (count - weight)
    c = [(r0 * (packed_h >> sizes.log_q * i) + m[i]) % q for i in range(count)]
    ct = sum(value << sizes.log_q * i for i, value in enumerate(c)).to_bytes(sizes.rq_bytes, "little")
    if abs(r0) <= 1 and (weight == sizes.weight or not sizes.hps):
        ss = hashlib.sha3_256(_packed_trits([r0] + [0] * (count - 1)) + _packed_trits(m)).digest()
    else:
        ss = rejection_secret(record["sk"], ct, context)
    name = f"a ciphertext with r = {r0} and m of weight {weight}"
    return context.case("dec", name, {"ct": ct, "sk": record["sk"]}, {"ss": ss}, 0)


def _packed_trits(values):
    groups = (values[start : start + 5] for start in range(0, len(values), 5))
    return bytes(sum(value % 3 * 3**place for place, value in enumerate(group)) for group in groups)
