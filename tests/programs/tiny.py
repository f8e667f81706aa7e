"""Renders a program of a few steps, and runs its C."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from dse.designs import Instance, Space, load_design, render
from dse.kernel import Case
from dse.programs import SHAKE128, Bytes, Coding, Ending, Ring
from dse.verify import run_gate

KYBER, DILITHIUM, SABER = Ring(3329, degree=2), Ring(8380417), Ring(2**25 - 2**14 + 1)
DATA, OUT = Bytes("data", 16384), Bytes("out", 16384)


@cache
def _design():
    return load_design(Path(__file__).with_name("tiny_design"))


def _with_every_unit(write):
    """A core has them all. These steps write to the end of `out`, which no test compares."""

    def whole(p, _):
        write(p)
        seed = DATA[:32]
        bits = p.sample("bits", Coding("BITS_IN", 4), SHAKE128, Ending(seed))
        p.encode("bits", Coding("BITS_OUT", 4, "positive(x)"), bits, OUT[-512:])

    return whole


def rendered(write, ring=KYBER, operation="run", **switches):
    constants = {
        **_design().param_sets["tiny_design"],
        "ring": ring,
        "write": {operation: _with_every_unit(write)},
    }
    instance = Instance(replace(_design(), param_sets={"tiny": constants}), "tiny")
    return render(instance, Space(instance, operation).variant(switches))


def check(kernel, *calls):
    """Each call is its inputs, or `data` alone, and how `out` must begin."""
    cases = [
        Case(f"call {number}", inputs if isinstance(inputs, dict) else {"data": inputs}, {"out": out}, 0)
        for number, (inputs, out) in enumerate(calls)
    ]
    verdict = run_gate(replace(kernel, gate=tuple(cases)))
    assert verdict.ok, verdict.reason


def packed(values, bits):
    number = sum(value % (1 << bits) << bits * at for at, value in enumerate(values))
    return number.to_bytes(len(values) * bits // 8, "little")


def fields(data, bits):
    number = int.from_bytes(data, "little")
    return [number >> at & (1 << bits) - 1 for at in range(0, 8 * len(data) - bits + 1, bits)]


def schoolbook(a, b, q):
    """By one product of integers, with 64 bits for each coefficient."""
    left, right = (int.from_bytes(packed(each, 64), "little") for each in (a, b))
    whole = fields((left * right).to_bytes(4096, "little"), 64)
    return [(low - high) % q for low, high in zip(whole[:256], whole[256:], strict=True)]
