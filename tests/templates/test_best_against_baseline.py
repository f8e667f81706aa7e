"""`best` and the DPU share little C with `baseline`, so they are compared on inputs that no record has."""

import ctypes
import hashlib
import random

import pytest

from dse.config import load_config
from dse.designs import render
from tests.templates.harness import library, source_of


class Compared:
    """Calls an operation of each, and gives the status and the outputs on which they agree."""

    def __init__(self, folder, design, operation):
        config = load_config(design)
        self.tops, variants = [], [config.variant(operation, preset) for preset in ("baseline", "best")]
        if design == "ml-dsa":
            variants.append(config.variant(operation, values={"architecture": "dpu"}))
        for variant in variants:
            kernel = render(config.instance, variant)
            compiled = library(source_of(kernel), folder / f"{operation}_{variant.id}.so", flags=())
            self.tops.append(getattr(compiled, kernel.top))
        self.lengths = [each.length for each in kernel.arguments if each.direction == "out"]

    def __call__(self, *inputs):
        answers = []
        for top in self.tops:
            outputs = [ctypes.create_string_buffer(b"\xa5" * length, length) for length in self.lengths]
            answers.append((top(*outputs, *inputs), *(output.raw for output in outputs)))
        assert len(set(answers)) == 1
        return answers[0]


def seed(number):
    return number.to_bytes(32, "little")


def is_short(rho, indices):
    stream = int.from_bytes(hashlib.shake_128(rho + bytes(indices)).digest(504), "little")
    return sum(stream >> shift & 0xFFF < 3329 for shift in range(0, 8 * 504, 12)) < 256


def test_ml_kem_with_the_last_two_entries_short_and_with_extreme_inputs(tmp_path):
    keygen, enc, dec = (Compared(tmp_path, "ml-kem", name) for name in ("keygen", "enc", "dec"))
    # Key generation takes the matrix by rows, and encryption by columns.
    for number, entry_before in ((46277, (1, 2)), (11414, (2, 1))):
        _, pk, sk = keygen(seed(number) + seed(1))
        assert is_short(pk[-32:], entry_before)
        assert is_short(pk[-32:], (2, 2))
        _, ct, ss = enc(pk, seed(2))
        assert dec(ct, sk) == (0, ss)

    ones = b"\xff" * 1152
    forged = ones[: len(ct)]
    assert dec(forged, ones + sk[1152:]) == (0, hashlib.shake_256(sk[-32:] + forged).digest(32))
    assert enc(ones + pk[-32:], seed(2)) == (-1, b"\xa5" * len(ct), b"\xa5" * 32)
    assert dec(ct, sk[:1152] + ones + sk[2304:]) == (-1, b"\xa5" * 32)


def test_ml_dsa_with_a_secret_that_two_blocks_leave_short(tmp_path):
    coins = seed(10063)
    secret_seed = hashlib.shake_256(coins + bytes([6, 5])).digest(96)[32:]
    stream = hashlib.shake_256(secret_seed + bytes([9, 0])).digest(272)
    assert sum((byte & 15 < 9) + (byte >> 4 < 9) for byte in stream) < 256
    assert Compared(tmp_path, "ml-dsa", "keygen")(coins)[0] == 0


@pytest.fixture(scope="module")
def ml_dsa(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ml-dsa")
    keygen, sign, verify = (Compared(folder, "ml-dsa", name) for name in ("keygen", "sign", "verify"))
    _, pk, sk = keygen(seed(0))
    return pk, sk, sign, verify


@pytest.mark.parametrize("ctxlen", [0, 69, 70, 255])
def test_ml_dsa_with_messages_that_end_around_a_block(ml_dsa, ctxlen):
    pk, sk, sign, verify = ml_dsa
    m, ctx = random.Random(ctxlen).randbytes(8192), bytes(range(255))
    fills_blocks = 3 * 136 - 66 - ctxlen
    for mlen in (0, fills_blocks - 1, fills_blocks, fills_blocks + 1):
        _, sig = sign(m, mlen, sk, ctx, ctxlen, seed(mlen))
        assert verify(sig, m, mlen, pk, ctx, ctxlen) == (0,)


def test_ml_dsa_refuses_a_change_to_any_byte_of_the_hints(ml_dsa):
    pk, sk, sign, verify = ml_dsa
    _, sig = sign(b"m", 1, sk, b"", 0, seed(0))
    for place in range(len(sig) - 55 - 6, len(sig)):
        forged = bytearray(sig)
        forged[place] ^= 1 << place % 8
        assert verify(bytes(forged), b"m", 1, pk, b"", 0) == (-1,)
