"""Falcon's verification in Python, an outside library's signatures, and one malformed input of each kind.

Most need no signer. For any short s1 and invertible s2, the key h = (c - s1) / s2 makes a signature valid.
"""

import base64
import hashlib
import json
import math
import re
from pathlib import Path

Q, NONCE_BYTES, REFUSED = 12289, 40, -1
_SIGMA = 166


def _bits(content):
    return "".join(f"{byte:08b}" for byte in content)


def _bytes(bits):
    return bytes(int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8))


def _point(nonce, message, n):
    stream = hashlib.shake_256(nonce + message).digest(4 * n)
    values = (int.from_bytes(stream[at : at + 2], "big") for at in range(0, len(stream), 2))
    return [value % Q for value in values if value < 5 * Q][:n]


def _product(a, b):
    """By one product of integers, with 8 bytes for each coefficient."""
    left, right = (
        int.from_bytes(b"".join((x % Q).to_bytes(8, "little") for x in each), "little") for each in (a, b)
    )
    content = (left * right).to_bytes(16 * len(a), "little")
    whole = [int.from_bytes(content[at : at + 8], "little") for at in range(0, len(content), 8)]
    return [(low - high) % Q for low, high in zip(whole[: len(a)], whole[len(a) :], strict=True)]


def _inverse(a):
    """a(x) a(-x) has only even powers, so it lies in the ring of half the degree. None if there is none."""
    if len(a) == 1:
        return [pow(a[0], -1, Q)] if a[0] % Q else None
    conjugate = [-x if i % 2 else x for i, x in enumerate(a)]
    half = _inverse(_product(a, conjugate)[::2])
    return half and _product([each for x in half for each in (x, 0)], conjugate)


def _is_valid(sig, message, pk, c):
    key, bits = _bits(pk[1:]), _bits(sig[1 + NONCE_BYTES :])
    h = [int(key[at : at + 14], 2) for at in range(0, len(key), 14)]
    spelling = re.fullmatch(f"((?:.{{8}}0{{0,15}}1){{{c.n}}})(0*)", bits)
    if not spelling or (pk[0], sig[0]) != (c.log_n, 0x30 + c.log_n) or max(h) >= Q:
        return False
    words = re.findall("(.)(.{7})(0*)1", spelling[1])
    if ("1", "0" * 7, "") in words or (len(spelling[2]) >= 8 and len(sig) != c.padded_bytes):
        return False
    s2 = [(-1) ** int(sign) * (int(low, 2) + 128 * len(high)) for sign, low, high in words]
    pairs = zip(_point(sig[1 : 1 + NONCE_BYTES], message, c.n), _product(s2, h), strict=True)
    s1 = [(x - y + Q // 2) % Q - Q // 2 for x, y in pairs]
    return sum(x * x for x in s1 + s2) <= c.bound


def compute(operation, inputs, context):
    sig, message = bytes(inputs["sig"][: inputs["siglen"]]), bytes(inputs["m"][: inputs["mlen"]])
    is_whole = (len(sig), len(message)) == (inputs["siglen"], inputs["mlen"])
    return {
        "return": 0
        if is_whole and _is_valid(sig, message, bytes(inputs["pk"]), context.constants)
        else REFUSED
    }


def _inputs(sig, message, pk):
    return {"sig": sig, "m": message, "mlen": len(message), "pk": pk, "siglen": len(sig)}


def _word(x):
    return f"{int(x < 0)}{abs(x) % 128:07b}{'0' * (abs(x) // 128)}1"


class _Made:
    """A signature and its key, whose parts a case may alter before it takes `inputs`."""

    def __init__(self, c, draw, s2=None, s1=None, message=b"abc"):
        """`s2` and `s1` give their first coefficients. Without one, it is as a signer's."""
        self.c, self.message, self.nonce = c, message, draw.randbytes(NONCE_BYTES)
        self.point, inverse = _point(self.nonce, message, c.n), None
        while not inverse:
            self.s2, self.s1 = (self._polynomial(given, draw) for given in (s2, s1))
            if not (inverse := _inverse(self.s2)) and s2:
                raise ValueError("this s2 has no inverse")
        self.h = _product([x - y for x, y in zip(self.point, self.s1, strict=True)], inverse)
        self.words = [_word(x) for x in self.s2]

    def _polynomial(self, given, draw):
        if given is None:
            return [round(draw.gauss(0, _SIGMA)) for _ in range(self.c.n)]
        return given + [0] * (self.c.n - len(given))

    def inputs(self, after="", size=0):
        """`after` has more bits, and zeros fill the signature to `size`."""
        sig = bytes([0x30 + self.c.log_n]) + self.nonce + _bytes("".join(self.words) + after)
        pk = bytes([self.c.log_n]) + _bytes("".join(f"{x:014b}" for x in self.h))
        return _inputs(sig.ljust(size, b"\0"), self.message, pk)


def _with_norm(norm):
    """Coefficients whose squares add up to it."""
    s1 = []
    while norm:
        s1.append(min(math.isqrt(norm), Q // 2))
        norm -= s1[-1] ** 2
    return s1


def _malformed(c, draw):
    """Each would be accepted but for its one fault."""

    def made(*given):
        return _Made(c, draw, *given)

    plain = made([1, 0, -128], []).inputs()
    yield "the key's header", plain | {"pk": bytes([c.log_n ^ 0x10]) + plain["pk"][1:]}
    yield "the header of an attached signature", plain | {"sig": bytes([0x20 + c.log_n]) + plain["sig"][1:]}
    yield "the header of another degree", plain | {"sig": bytes([0x30 + 19 - c.log_n]) + plain["sig"][1:]}
    for siglen in (0, NONCE_BYTES, 1 + NONCE_BYTES, plain["siglen"] - 1, plain["siglen"] + 2**16):
        yield f"siglen {siglen}", plain | {"siglen": siglen}
    yield "mlen beyond the array", plain | {"mlen": plain["mlen"] + 2**31}

    each = made([1], [])  # Then h = c - s1, and a small coefficient of c may go to s1.
    each.h[each.point.index(min(each.point))] = Q
    yield "a coefficient q in the key", each.inputs()
    each = made()
    each.h[max(i for i, x in enumerate(each.h) if x + Q < 2**14)] += Q
    yield "a late coefficient over q in the key", each.inputs()

    for place in (1, c.n - 1):
        each = made([1], [])
        each.words[place] = "100000001"
        yield f"minus zero at {place}", each.inputs()
    yield "a magnitude of 2,048", made([2048], []).inputs()
    each = made([1], [])
    each.words[0] = "00000001" + "0" * 32 + "1"
    yield "a magnitude that wraps to the right one", each.inputs()

    each = made([128], [])  # It leaves 7 bits of its last byte.
    yield "a first leftover bit", each.inputs("1")
    yield "a last leftover bit", each.inputs("0000001")
    yield "one byte of padding", each.inputs("0" * 8)
    yield "padding that is one byte short", each.inputs(size=c.padded_bytes - 1)
    yield "padding that is one byte long", each.inputs(size=c.padded_bytes + 1)
    yield "a one in the first byte of padding", each.inputs("0" * 7 + "1", c.padded_bytes)
    padded = each.inputs(size=c.padded_bytes)
    yield "a one in the last byte of padding", padded | {"sig": padded["sig"][:-1] + b"\1"}

    yield "a norm one over the bound", made([-2000], _with_norm(c.bound + 1 - 2000**2)).inputs()
    yield "a norm that wraps in 32 bits", made([1], _with_norm(2**32)).inputs()


def _extreme(c, draw):
    yield "a norm at the bound", _Made(c, draw, [-2000], _with_norm(c.bound - 2000**2)).inputs()
    yield "a negative s1 at the bound", _Made(c, draw, [1], [-x for x in _with_norm(c.bound - 1)]).inputs()
    yield "a magnitude of 2,047", _Made(c, draw, [-2047, 2047, 0, 1920], []).inputs()
    yield "the shortest signature", _Made(c, draw, [1], []).inputs()
    yield "the shortest signature, padded", _Made(c, draw, [1], []).inputs(size=c.padded_bytes)
    yield "a signature longer than a padded one", _Made(c, draw, [256] * c.n, []).inputs()
    for size in (0, 95, 96):  # With the nonce, 96 bytes fill a block.
        yield f"a message of {size} bytes", _Made(c, draw, message=draw.randbytes(size)).inputs()


def random_inputs(operation, random, context):
    draw = context.random(random.randrange(2**32))
    each = _Made(context.constants, draw, message=draw.randbytes(draw.randrange(265)))
    inputs = each.inputs(size=context.constants.padded_bytes * draw.randrange(2))
    if name := draw.choice(["", "", "sig", "pk"]):
        altered = bytearray(inputs[name])
        altered[draw.randrange(len(altered))] ^= 1 << draw.randrange(8)
        inputs[name] = bytes(altered)
    return inputs


def workload(operation, context):
    """Their messages have the lengths of NIST's first records."""
    stored = json.loads(Path(__file__).with_name("signatures.json").read_text())["param_sets"][
        context.param_set
    ]
    for number, sig in enumerate(stored["signatures"]):
        message = hashlib.shake_128(b"message %d" % number).digest(33 * (number + 1))
        inputs = _inputs(base64.b64decode(sig), message, base64.b64decode(stored["pk"]))
        yield context.case(operation, f"signature {number} of pqcrypto", inputs, returns=0)


def gate_cases(operation, context):
    c, draw = context.constants, context.random("corners")
    yield from list(workload(operation, context))[::4]
    yield from (context.case(operation, *each, returns=0) for each in _extreme(c, draw))
    yield from (context.case(operation, *each, returns=REFUSED) for each in _malformed(c, draw))


def full_cases(operation, context):
    c = context.constants
    longest = _Made(
        c, draw := context.random("longest"), message=draw.randbytes(c.max_message_bytes)
    ).inputs()
    yield from workload(operation, context)
    yield context.case(operation, "the longest message", longest, returns=0)
    yield context.case(
        operation, "a message too long", longest | {"mlen": c.max_message_bytes + 1}, returns=REFUSED
    )


def record_case(operation, read, context):
    """`sm` is a length of two bytes, the nonce, the message, and as many bytes of a header and s2."""
    c, signed, message, pk = context.constants, read("sm"), read("msg"), read("pk")
    if len(pk) != c.pk_bytes:
        return f"has a key of {len(pk)} bytes, not {c.pk_bytes}. Choose its parameter set with --param-set"
    nonce, rest = signed[2 : 2 + NONCE_BYTES], signed[2 + NONCE_BYTES :].removeprefix(message)
    if (
        signed != len(rest).to_bytes(2, "big") + nonce + message + rest
        or not rest
        or len(rest) > c.sig_bytes - NONCE_BYTES
    ):
        return "has an sm that is not a length, a nonce, msg and a signature of that length"
    return context.case(
        operation, "", _inputs(bytes([rest[0] ^ 0x10]) + nonce + rest[1:], message, pk), returns=0
    )
