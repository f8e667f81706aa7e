"""Each unit's C, through a program of a few steps, against the definition of what it computes."""

import functools
import hashlib
import itertools
import random

import pytest

from dse.programs import SHA3_256, SHA3_512, SHAKE128, SHAKE256, Coding, Ending, Message
from tests.programs.tiny import (
    DATA,
    DILITHIUM,
    KYBER,
    OUT,
    SABER,
    check,
    fields,
    packed,
    rendered,
    schoolbook,
)

BYTES = random.Random(0).randbytes(DATA.length)
HASHES = {
    SHA3_256: lambda message, _: hashlib.sha3_256(message).digest(),
    SHA3_512: lambda message, _: hashlib.sha3_512(message).digest()[:32],
    SHAKE128: lambda message, length: hashlib.shake_128(message).digest(length),
    SHAKE256: lambda message, length: hashlib.shake_256(message).digest(length),
}
SPONGES = {
    "one round": {"argument_bytes": 8},
    "two rounds": {"keccak_rounds": 2, "argument_bytes": 4, "sampler_width": 4},
    "in RAM": {"sponge_state": "ram", "overlap": False, "sampler_width": 2},
}
each_sponge = pytest.mark.parametrize("switches", SPONGES.values(), ids=SPONGES)


@each_sponge
def test_hashes_that_end_around_a_block(switches):
    hashes = [
        (function, 8 * (blocks * function.rate + lanes), tail)
        for function in HASHES
        for blocks in (1, 2, 4)
        for lanes, tail in ((-1, b""), (-1, b"abc"), (0, b""), (0, b"a"), (1, b"ab"))
    ]

    def write(p):
        for number, (function, length, tail) in enumerate(hashes):
            p.copy("digest", p.hash("H", function, DATA[:length], tail=tail), OUT[32 * number :])

    digests = (HASHES[function](BYTES[:length] + tail, 32) for function, length, tail in hashes)
    check(rendered(write, **switches), (BYTES, b"".join(digests)))


@each_sponge
def test_messages_of_each_length_around_the_ends_of_blocks(switches):
    def write(p):
        hashing = p.begin("H", SHAKE256).absorb_message(DATA[:32], Message(512, has_context=False))
        p.copy("digest", hashing.digest(64), OUT)

    calls = [
        (
            {"data": BYTES[:32], "m": BYTES[32:544], "mlen": length.to_bytes(4, "little")},
            hashlib.shake_256(BYTES[: 32 + length]).digest(64),
        )
        for length in range(3 * 136)
        if length < 9 or (32 + length + 9) % 136 < 18
    ]
    check(rendered(write, operation="read_message", **switches), *calls)


@each_sponge
def test_a_sampler_that_runs_short_twice_and_more(switches):
    # The coding overstates its share, so that a batch is one block and keeps about 85 fields.
    coding = Coding("RARE", 4, keeps="field < 5", share_kept=1.0)

    def write(p):
        for nonce in range(2):
            poly = p.sample("s", coding, SHAKE256, Ending(DATA[:32], bytes([nonce])))
            p.encode("s", Coding("NIBBLE", 4, "x"), poly, OUT[128 * nonce :])

    def expected(seed):
        streams = [hashlib.shake_256(seed + bytes([nonce])).digest(8 * 136) for nonce in range(2)]
        assert all(sum(each < 5 for each in fields(stream[: 2 * 136], 4)) < 256 for stream in streams)
        return b"".join(
            packed([each for each in fields(stream, 4) if each < 5][:256], 4) for stream in streams
        )

    seeds = [BYTES[32 * number :][:32] for number in range(8)]
    check(rendered(write, **switches), *((seed, expected(seed)) for seed in seeds))


def transformed(a, ring):
    """The remainders modulo each x^degree - gamma, in the order of FIPS 203 and 204."""
    reversed_bits = (int(f"{i:0{ring.layers}b}"[::-1], 2) for i in range(ring.elements))
    return [
        functools.reduce(lambda total, each: (total * gamma + each) % ring.q, a[part :: ring.degree][::-1])
        for gamma in (pow(ring.root, 2 * i + 1, ring.q) for i in reversed_bits)
        for part in range(ring.degree)
    ]


@pytest.mark.parametrize(
    ("ring", "butterflies"), [(KYBER, 1), (KYBER, 32), (DILITHIUM, 2), (DILITHIUM, 16), (SABER, 8)]
)
def test_a_sum_of_two_products_and_a_polynomial(ring, butterflies):
    bits, q = -(-ring.q_bits // 4) * 4, ring.q
    given = Coding("GIVEN", bits, f"field & {2**ring.q_bits - 1}")

    def write(p):
        a, b, c, d, e = (p.decode(name, given, DATA[32 * bits * at :]) for at, name in enumerate("abcde"))
        total = p.dot("a b + c d", [a, p.ntt(c) if ring.degree == 1 else c], [p.ntt(b), p.ntt(d)])
        p.encode("r", Coding("RESULT", bits, "positive(x)"), p.inverse_ntt("r", total, e), OUT)

    def call(a, b, c, d, e):
        sums = [sum(each) % q for each in zip(schoolbook(a, b, q), schoolbook(c, d, q), e, strict=True)]
        a, c = transformed(a, ring), c if ring.degree == 1 else transformed(c, ring)
        return packed([*a, *b, *c, *d, *e], bits), packed(sums, bits)

    draw = random.Random(1)
    inputs = [[[draw.randrange(q) for _ in range(256)] for _ in range(5)] for _ in range(2)]
    inputs += [[[value] * 256] * 5 for value in (0, q // 2, q // 2 + 1, q - 1)]
    check(rendered(write, ring, butterflies=butterflies), *itertools.starmap(call, inputs))


@pytest.mark.parametrize(("packer_width", "argument_bytes"), [(1, 2), (2, 4), (4, 2), (4, 8)])
def test_fields_of_each_width_are_unpacked_and_packed(packer_width, argument_bytes):
    """Each is packed at another width than its own, so that two faults cannot cancel."""
    widths = [*range(1, 17), *([18, 20] if packer_width < 4 else [])]
    pairs = list(zip(widths, widths[1:] + widths[:1], strict=True))

    def write(p):
        at = 0
        for given, wanted in pairs:
            poly = p.decode("f", Coding(f"IN_{given}", given), DATA[8 * given :])
            p.encode("f", Coding(f"OUT_{wanted}", wanted, "x"), poly, OUT[at:])
            at += 32 * wanted

    out = b"".join(packed(fields(BYTES[8 * given :][: 32 * given], given), wanted) for given, wanted in pairs)
    check(rendered(write, DILITHIUM, packer_width=packer_width, argument_bytes=argument_bytes), (BYTES, out))


@each_sponge
def test_a_sampler_that_runs_short_after_a_long_input(switches):
    coding = Coding("RARE", 4, keeps="field < 2", share_kept=1.0)

    def write(p):
        for nonce in range(2):
            poly = p.sample("s", coding, SHAKE256, Ending(DATA[:1024], bytes([nonce])))
            p.encode("s", Coding("NIBBLE", 4, "x"), poly, OUT[128 * nonce :])

    def expected(seed):
        streams = [hashlib.shake_256(seed + bytes([nonce])).digest(16 * 136) for nonce in range(2)]
        return b"".join(
            packed([each for each in fields(stream, 4) if each < 2][:256], 4) for stream in streams
        )

    seeds = [BYTES[1024 * number :][:1024] for number in range(4)]
    check(rendered(write, **switches), *((seed, expected(seed)) for seed in seeds))


@pytest.mark.parametrize(("packer_width", "argument_bytes"), [(1, 2), (4, 4), (2, 8)])
def test_fields_in_both_orders_of_bits(packer_width, argument_bytes):
    codings = [
        Coding("HIGH", 11, high_bit_first=True),
        Coding("LOW", 5),
        Coding("HIGH", 3, high_bit_first=True),
    ]

    def write(p):
        for at, coding in enumerate(codings):
            p.encode("f", Coding("OUT", 16, "x"), p.decode("f", coding, DATA), OUT[512 * at :])

    text = "".join(f"{byte:08b}" for byte in BYTES[:352])
    wide, narrow = ([int(text[bits * at :][:bits], 2) for at in range(256)] for bits in (11, 3))
    out = packed([*wide, *fields(BYTES[:160], 5), *narrow], 16)
    check(rendered(write, DILITHIUM, packer_width=packer_width, argument_bytes=argument_bytes), (BYTES, out))
