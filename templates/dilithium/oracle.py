"""Signing's workload, and the rejections that NIST's records do not reach.

`cases.yaml` says which messages do what under the key of record 0. tests/slow/dilithium_cases.py writes it.
"""

import hashlib
from functools import cache
from pathlib import Path

import yaml

from dse.verify.oracles.context import WrongBaseline

CASES = Path(__file__).with_name("cases.yaml")
TOO_MANY_HINTS = "one hint too many"
LARGE_CT0 = "c t0 too large"
_REFUSED = -1


def message(number):
    return number.to_bytes(32, "little")


def lopsided_key(sk, sizes):
    """`sk` with t0 at its extremes in one polynomial and 0 in the rest: c t0 is large, yet hints are few."""
    signs = int.from_bytes(sk[:32], "little")
    fields = [8191 * (signs >> i & 1) for i in range(256)] + [4096] * (256 * (sizes.k - 1))
    return sk[: -416 * sizes.k] + _packed(fields, 13)


def bare_signature(c_tilde, z0, sizes):
    """A signature with no hints, whose z is 0 but for its first coefficient."""
    fields = [sizes.gamma1 - z0] + [sizes.gamma1] * (256 * sizes.l - 1)
    return c_tilde + _packed(fields, sizes.z_bits) + bytes(sizes.omega + sizes.k)


def bare_key(pk):
    """`pk` with t1 = 0, under which any z has a signature."""
    return pk[:32].ljust(len(pk), b"\0")


def workload(operation, context):
    if operation != "sign":
        return None
    return [case for name, case in _signing(context).items() if name not in _chosen(context)["rare"]]


def gate_cases(operation, context):
    if operation == "sign":
        return [case for name, case in _signing(context).items() if name in (TOO_MANY_HINTS, LARGE_CT0)]
    if operation == "verify":
        return [*_malformed_hints(context)[:2], _z_at_its_limit(context)[0]]
    return []


def full_cases(operation, context):
    if operation == "keygen":
        return []
    if operation == "sign":
        cases = [*_signing(context).values(), *_too_long(operation, context)]
    else:
        cases = [
            *(_verifying(context, case) for name, case in _signing(context).items() if name != LARGE_CT0),
            *_malformed_hints(context),
            *_z_at_its_limit(context),
            *_too_long(operation, context),
        ]
    in_gate = {case.name for case in gate_cases(operation, context)}
    return [case for case in cases if case.name not in in_gate]


def bad_secret_keys(context):
    """The first coefficient of s1, or the last of s2, is just out of range."""
    sizes, sk = context.constants, context.records[0]["sk"]
    whole, mask = int.from_bytes(sk, "little"), (1 << sizes.s_bits) - 1
    return [
        (whole & ~(mask << at) | 2 * sizes.eta + 1 << at).to_bytes(len(sk), "little")
        for at in (8 * (64 + sizes.tr_bytes), 8 * (len(sk) - 416 * sizes.k) - sizes.s_bits)
    ]


def _packed(fields, width):
    stream = sum(field << width * i for i, field in enumerate(fields))
    return stream.to_bytes(len(fields) * width // 8, "little")


@cache
def _file():
    return yaml.safe_load(CASES.read_text(encoding="utf-8"))


def _chosen(context):
    return _file()["param_sets"][context.param_set]


def _inputs(m, **more):
    return {"m": m, "mlen": len(m), **more}


def _signing(context):
    """The baseline's signatures by name, trusted only if they hash as dilithium-py's did."""
    chosen, sk = _chosen(context), context.records[0]["sk"]
    numbers = {f"message {number}": number for number in chosen["workload"]} | chosen["rare"]
    keys = {LARGE_CT0: lopsided_key(sk, context.constants)}
    inputs = {name: _inputs(message(number), sk=keys.get(name, sk)) for name, number in numbers.items()}
    cases = context.baseline_cases("sign", inputs)
    if hashlib.sha256(b"".join(case.expected["sig"] for case in cases)).hexdigest() != chosen["sha256"]:
        raise WrongBaseline(
            f"the baseline of {context.param_set} does not give the signatures of {CASES}, which reach "
            "the rare rejections, so no variant can be checked"
        )
    return {case.name: case for case in cases}


def _verifying(context, signing):
    inputs = _inputs(signing.inputs["m"], sig=signing.expected["sig"], pk=context.records[0]["pk"])
    return context.case("verify", signing.name, inputs, returns=0)


def _malformed_hints(context):
    """Wrong encodings of a valid signature's hints. The first three give the right hints if not refused."""
    omega, k = context.constants.omega, context.constants.k
    record = next(each for each in context.records if each["sig"][-k] >= 2 and each["sig"][-1] < omega)
    body, hints, totals = record["sig"][: -omega - k], record["sig"][-omega - k : -k], record["sig"][-k:]
    encodings = {
        "a hint given twice": hints[:1] + hints[:-1] + bytes(total + 1 for total in totals),
        "a filler byte that is not zero": hints[:-1] + b"\1" + totals,
        "hints out of order": hints[1::-1] + hints[2:] + totals,
        "a total of hints that falls": hints + totals[:1] + bytes([totals[0] - 1]) + totals[2:],
        "a total of omega + 1 hints": bytes(range(omega)) + bytes([omega + 1] * k),
        "a total of 255 hints": bytes(range(omega)) + bytes([255] * k),
    }
    return [
        context.case("verify", name, _inputs(record["m"], sig=body + tail, pk=record["pk"]), returns=_REFUSED)
        for name, tail in encodings.items()
    ]


def _z_at_its_limit(context):
    """Signatures whose hash is right, so that the size of z alone decides."""
    sizes, pk = context.constants, bare_key(context.records[0]["pk"])
    return [
        context.case(
            "verify",
            f"a signature with {z0} in z",
            _inputs(message(0), sig=bare_signature(bytes.fromhex(c_tilde), z0, sizes), pk=pk),
            returns=0 if abs(z0) < sizes.gamma1 - sizes.beta else _REFUSED,
        )
        for z0, c_tilde in _chosen(context)["c_tilde_by_z0"].items()
    ]


def _too_long(operation, context):
    sizes, record = context.constants, context.records[0]
    given = {name: record[name] for name in (("sk",) if operation == "sign" else ("sig", "pk"))}
    lengths = [("mlen", sizes.max_message_bytes + 1), ("mlen", 2**31 + len(record["m"]))]
    if sizes.fips:
        lengths.append(("ctxlen", 256))
    return [
        context.case(
            operation, f"{name} = {size}", _inputs(record["m"], **given) | {name: size}, {}, _REFUSED
        )
        for name, size in lengths
    ]
