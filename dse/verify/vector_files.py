"""Turns a user's vector file into cases of a design's operations."""

from __future__ import annotations

import contextlib
import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from dse.designs import Instance, Space, render
from dse.errors import InputError
from dse.kernel import Case
from dse.reading.spelling import match_name, match_operation, squeezed
from dse.reading.text import MEGABYTE, read_text
from dse.verify.drbg import SEED_BYTES
from dse.verify.gate import run_gate
from dse.verify.kernels import oracle_for
from dse.verify.oracles.base import Oracle
from dse.verify.oracles.kem import KemOracle
from dse.verify.oracles.nist import REFUSED, NistOracle
from dse.verify.oracles.served import ServedOracle
from dse.verify.oracles.served_level import ServedLevel
from dse.verify.oracles.signature import SignatureOracle
from dse.verify.values import fits
from dse.verify.vector_syntax import Entry, parse_json, parse_rsp, unknown_json

MAX_VECTOR_FILE_BYTES = 64 * MEGABYTE
_KEM_FUNCTIONS = (
    "keyGen",
    "encapsulation",
    "decapsulation",
    "encapsulationKeyCheck",
    "decapsulationKeyCheck",
)
_SIGNATURE_FUNCTIONS = ("keyGen", "sigGen", "sigVer")
_OTHER_KEYS = ("count", "tcid", "set", "parameterset", "function", "return")
_INTERNAL = {"internal": b"\1"}
HASH_ARC = bytes.fromhex("06096086480165030402")
PREHASHES = {
    **{
        f"SHA2-{size}": f"sha{size.replace('/', '_')}"
        for size in ("256", "384", "512", "224", "512/224", "512/256")
    },
    **{f"SHA3-{size}": f"sha3_{size}" for size in (224, 256, 384, 512)},
    **{f"SHAKE-{size}": f"shake_{size}" for size in (128, 256)},
}
"""ACVP's names and hashlib's, in the order of their identifiers."""

Found = list[tuple[str, Case]]
"""Cases with their operations."""


@dataclass(frozen=True)
class VectorFile:
    path: Path
    cases: Mapping[str, tuple[Case, ...]]
    """By operation. One that the file does not test is absent."""
    skipped: int
    """Entries for another parameter set or interface, or whose key or signature has another length."""
    unread: tuple[str, ...] = ()
    """Keys that name no argument, where the file gives arguments by name."""


class _Skipped(Exception):
    """An entry that the design cannot run. Its text is for a file in which no other entry can be run."""


def _is_internal(entry: Entry) -> bool:
    """NIST's early files name no interface and have no context, and test the internal functions."""
    if "signatureinterface" in entry.values:
        return squeezed(entry.values["signatureinterface"]) == "internal"
    return entry.syntax == "acvp" and not entry.values.keys() & {"context", "prehash"}


def _is_hashed(entry: Entry) -> bool:
    """Whether a hash stands for the message."""
    if "externalmu" in entry.values and entry.truth("externalmu"):
        return True
    return squeezed(entry.values.get("prehash", "pure")) not in ("pure", "none")


def digest_of(prehash: str, message: bytes) -> bytes:
    hashed = hashlib.new(PREHASHES[prehash], message)
    return hashed.digest(*[int(prehash[-3:]) // 4] * prehash.startswith("SHAKE"))


def _prehashed(entry: Entry, context: bytes) -> bytes:
    """FIPS 204, algorithm 4: a one, the context, the hash's object identifier, and the digest."""
    name = match_name("hash", entry.text("hashalg"), PREHASHES, entry.where)
    digest = digest_of(name, entry.hex("message"))
    return bytes([1, len(context)]) + context + HASH_ARC + bytes([1 + list(PREHASHES).index(name)]) + digest


class _NistReader:
    def __init__(self, oracle: NistOracle, entries: Sequence[Entry], is_for_core: bool) -> None:
        """A core of commands has every interface, and takes keys and signatures of any length."""
        self._oracle, self._entries, self._is_for_core = oracle, entries, is_for_core
        self._sizes = {name: size for each in oracle.ARGUMENTS for name, size in oracle.sizes(each).items()}

    def record(self, entry: Entry) -> Found:
        """A record of an `.rsp` file. Without its seed, only the last operation can be run."""
        oracle = self._oracle
        if isinstance(oracle, KemOracle):
            record = self._sized(entry, sk="sk", ct="ct", ss="ss")
        else:
            record = self._sized(entry, pk="pk") | self._signed_message(entry)
            record |= _INTERNAL if self._records_are_internal else {}
        if "seed" not in entry.values:
            return self._cases(entry, record, list(oracle.ARGUMENTS)[-1])
        if len(seed := entry.hex("seed")) != SEED_BYTES:
            raise entry.error("seed", f"the seed of {entry.name} has {len(seed)} bytes, not {SEED_BYTES}.")
        record |= self._sized(entry, pk="pk", sk="sk") | oracle.coins(seed)
        return self._cases(entry, record, *oracle.ARGUMENTS)

    def acvp(self, entry: Entry) -> Found:
        is_kem = isinstance(self._oracle, KemOracle)
        functions = _KEM_FUNCTIONS if is_kem else _SIGNATURE_FUNCTIONS
        written = entry.values.get("mode") if "function" not in entry.values else None
        function = match_name("function", written or entry.text("function"), functions, entry.where)
        entry = replace(entry, name=f"{function} {entry.name}")
        return self._acvp_kem(entry, function) if is_kem else self._acvp_signature(entry, function)

    def _acvp_kem(self, entry: Entry, function: str) -> Found:
        if function == "keyGen":
            record = self._sized(entry, pk="ek", sk="dk") | self._coins(entry, "keygen", "d", "z")
            return self._cases(entry, record, "keygen")
        if function == "encapsulation":
            record = self._sized(entry, pk="ek", ct="c", ss="k") | self._coins(entry, "enc", "m")
            return self._cases(entry, record, "enc")
        if function == "decapsulation":
            return self._cases(entry, self._sized(entry, sk="dk", ct="c", ss="k"), "dec")
        operation, argument, key = ("enc", "pk", "ek") if function.startswith("enc") else ("dec", "sk", "dk")
        returns = 0 if entry.truth("testpassed") else REFUSED
        return [(operation, Case(entry.name, self._sized(entry, **{argument: key}), {}, returns))]

    def _acvp_signature(self, entry: Entry, function: str) -> Found:
        assert isinstance(self._oracle, SignatureOracle)
        if function == "keyGen":
            seeds = ("skseed", "skprf", "pkseed") if "skseed" in entry.values else ("seed",)
            record = self._sized(entry, pk="pk", sk="sk") | self._coins(entry, "keygen", *seeds)
            return self._cases(entry, record, "keygen")
        context = entry.hex("context") if "context" in entry.values else b""
        if self._is_for_core and (_is_hashed(entry) or _is_internal(entry)):
            if "mu" in entry.values and "externalmu" in entry.values and entry.truth("externalmu"):
                given = {"mu": entry.hex("mu")}
            else:
                given = {
                    "formatted": _prehashed(entry, context) if _is_hashed(entry) else entry.hex("message")
                }
            ((operation, case),) = self._signature_case(entry, function == "sigGen", {"m": b""})
            return [(operation, replace(case, inputs={**case.inputs, **given}))]
        if _is_hashed(entry):
            raise _Skipped("It tests the signing of a hash, which only the operation 'all' has.")
        message = entry.hex("message")
        if _is_internal(entry) and self._oracle.internal_ctxlen is not None:
            return self._signature_case(entry, function == "sigGen", {"m": message, **_INTERNAL})
        if _is_internal(entry) and not self._takes_internal_messages:
            # The external function hands on a zero, the context's length, the context and the message.
            end = 2 + message[1] if len(message) > 1 and message[0] == 0 else None
            if end is None or end > len(message) or not self._oracle.takes_context:
                raise _Skipped("It tests the internal functions, and the design has the external ones.")
            message, context = message[end:], message[2:end]
        if context and not self._oracle.takes_context:
            raise entry.error("context", f"{entry.name} has a context string, but this design takes none.")
        return self._signature_case(entry, function == "sigGen", {"m": message, "ctx": context})

    def _signature_case(self, entry: Entry, signs: bool, record: dict[str, bytes]) -> Found:
        if signs:
            record |= self._sized(entry, sk="sk", sig="signature")
            rnd = "additionalrandomness" if "additionalrandomness" in entry.values else "rnd"
            is_hedged = rnd in entry.values or (
                "deterministic" in entry.values and not entry.truth("deterministic")
            )
            fixed = self._oracle.call("deterministic_coins", record["sk"]) or b""
            record |= self._coins(entry, "sign", rnd) if is_hedged else {"sign_coins": fixed}
            return self._cases(entry, record, "sign")
        if not entry.truth("testpassed"):
            if (size := len(entry.hex("signature"))) != self._sizes["sig"] and not self._is_for_core:
                raise _Skipped(f"The signature of {entry.name} has {size} bytes, not {self._sizes['sig']}.")
            record["forged"] = b"\1"
        return self._cases(entry, record | self._sized(entry, pk="pk", sig="signature"), "verify")

    @cached_property
    def _takes_internal_messages(self) -> bool:
        """A top with no context may be either function. Its baseline, which the digests vouch for, tells."""
        assert isinstance(self._oracle, SignatureOracle)
        instance = self._oracle.instance
        for entry in () if self._oracle.takes_context else self._entries:
            signs = "testpassed" not in entry.values
            if _is_internal(entry) and not _is_hashed(entry) and (signs or entry.truth("testpassed")):
                with contextlib.suppress(_Skipped, InputError):
                    ((operation, case),) = self._signature_case(entry, signs, {"m": entry.hex("message")})
                    kernel = render(instance, Space(instance, operation).variant())
                    if fits(kernel.arguments, case):
                        return run_gate(replace(kernel, gate=(case,))).ok
        return False

    @cached_property
    def _records_are_internal(self) -> bool:
        """An `.rsp` file does not name its interface. The baseline tells from the first signature."""
        oracle, first = self._oracle, self._entries[0]
        if not isinstance(oracle, SignatureOracle) or oracle.internal_ctxlen is None:
            return False
        record = self._sized(first, pk="pk") | self._signed_message(first) | _INTERNAL
        ((_, case),) = self._cases(first, record, "verify")
        kernel = render(oracle.instance, Space(oracle.instance, "verify").variant())
        return fits(kernel.arguments, case) and run_gate(replace(kernel, gate=(case,))).ok

    def _signed_message(self, entry: Entry) -> dict[str, bytes]:
        message, signed, size = entry.hex("msg"), entry.hex("sm"), self._sizes["sig"]
        for key, content in (("mlen", message), ("smlen", signed)):
            if key in entry.values and entry.integer(key) != len(content):
                raise entry.error(
                    key, f"{key} of {entry.name} is {entry.text(key)}, but {len(content)} bytes follow."
                )
        if len(signed) < size or signed[size:] != message:
            raise entry.error("sm", f"sm of {entry.name} is not a signature of {size} bytes followed by msg.")
        return {"m": message, "sig": signed[:size]}

    def _coins(self, entry: Entry, operation: str, *keys: str) -> dict[str, bytes]:
        coins, size = b"".join(map(entry.hex, keys)), sum(self._oracle.calls[operation])
        if len(coins) != size:
            raise entry.error(
                keys[0], f"{entry.name} gives {len(coins)} random bytes, but {operation} takes {size}."
            )
        return {f"{operation}_coins": coins}

    def _sized(self, entry: Entry, **keys: str) -> dict[str, bytes]:
        """By argument, the values of the given keys."""
        if squeezed(entry.values.get("keyformat", "")) == "seed" and set(keys.values()) - set(entry.values):
            raise _Skipped("Its keys are seeds, and the design takes expanded ones.")
        values = {argument: entry.hex(key) for argument, key in keys.items()}
        for argument, key in keys.items():
            is_refused = self._is_for_core and "testpassed" in entry.values and not entry.truth("testpassed")
            if len(values[argument]) != self._sizes[argument] and not is_refused:
                complaint = (
                    f"'{key}' of {entry.name} has {len(values[argument])} bytes, but that of "
                    f"{self._oracle.instance.param_set} has {self._sizes[argument]}. "
                    "Choose the file's parameter set with --param-set, or check that the file is whole."
                )
                # ACVP tests keys of a wrong length, which a top's fixed arrays cannot be given.
                is_tested = entry.syntax != "rsp" and argument in ("pk", "sk")
                raise _Skipped(complaint) if is_tested else entry.error(key, complaint)
        return values

    def _cases(self, entry: Entry, record: Mapping[str, bytes], *operations: str) -> Found:
        return [
            (operation, self._oracle.record_case(operation, entry.name, record)) for operation in operations
        ]


def _by_argument(instance: Instance, entry: Entry) -> Found:
    """An entry that names its operation and gives each argument's bytes."""
    operations = list(instance.usual_operations)
    is_implied = len(operations) == 1 and "function" not in entry.values
    operation = (
        operations[0] if is_implied else match_operation(entry.text("function"), operations, entry.where)
    )
    inputs, expected = {}, {}
    for argument in instance.arguments(operation):
        key = squeezed(argument.name)
        if argument.direction != "out":
            given = inputs[argument.name] = entry.hex(key)
            # What a config's settings might make room for is left out later, and counted.
            is_settable = instance.is_sized_by_setting(operation, argument.name)
            if len(given) < argument.size_bytes or (len(given) > argument.size_bytes and not is_settable):
                raise entry.error(
                    key,
                    f"'{key}' of {entry.name} has {len(given)} bytes, but {argument.name} holds "
                    f"{argument.size_bytes}. Give just that many, with any zeros written out"
                    f"{', or change the settings that size it' * is_settable}.",
                )
        if argument.direction != "in":
            key += "out" * (argument.direction == "inout")
            expected[argument.name] = entry.hex(key)
            if len(expected[argument.name]) != argument.size_bytes:
                raise entry.error(key, f"'{key}' of {entry.name} must have {argument.size_bytes} bytes.")
    returns = entry.integer("return") if "return" in entry.values or not expected else None
    return [(operation, Case(entry.name, inputs, expected, returns))]


def _by_design(oracle: Oracle, entry: Entry) -> Found:
    """A record in a layout that the design's Python file knows."""
    operation = oracle.instance.usual_operations[-1]
    case = oracle.call("record_case", operation, entry.hex)
    if not isinstance(case, Case):
        raise entry.error("", f"{entry.name} {case}.")
    return [(operation, replace(case, name=entry.name))]


def _unread(entry: Entry, case: Case) -> set[str]:
    inputs, outputs = (set(map(squeezed, names)) for names in (case.inputs, case.expected))
    return entry.values.keys() - {*_OTHER_KEYS, *inputs, *outputs, *(f"{key}out" for key in inputs & outputs)}


def _is_known(entries: Sequence[Entry], instance: Instance, is_nist: bool) -> bool:
    """Whether any entry has a key by which our formats say what to run."""
    arguments = (
        each.name for operation in instance.design.operations.values() for each in operation.arguments
    )
    telling = {"function", *(["mode"] if is_nist else map(squeezed, arguments))}
    return any(entry.values.keys() & telling for entry in entries)


def read_vectors(path: Path, instance: Instance, operation: str | None = None) -> VectorFile:
    """Read an `.rsp` or JSON file, whichever its content is: for that core of commands, or else for all the
    single operations."""
    text = read_text(path, MAX_VECTOR_FILE_BYTES)
    is_json = path.suffix.lower() == ".json" or re.match(r"\s*\[?\s*\{", text[:1000]) is not None
    entries = (parse_json if is_json else parse_rsp)(text, str(path))
    whole = oracle_for(instance, operation or instance.usual_operations[0])
    levels = whole.levels if isinstance(whole, ServedOracle) else []
    oracles = [whole] if isinstance(whole, Oracle) else [level.oracle for level in levels]
    if is_json and entries and not _is_known(entries, instance, isinstance(oracles[0], NistOracle)):
        raise unknown_json(str(path))

    def param_set(entry: Entry) -> str:
        return entry.values.get("set", entry.values.get("parameterset", instance.param_set))

    cases: dict[str, list[Case]] = {}
    why_skipped, unread, taken = list[str](), set[str](), list[Entry]()
    for oracle, level in zip_longest(oracles, levels):
        taken += (
            own := [
                each for each in entries if squeezed(param_set(each)) == squeezed(oracle.instance.param_set)
            ]
        )
        reader = _NistReader(oracle, own, bool(level)) if isinstance(oracle, NistOracle) else None
        for entry in own:
            try:
                if reader:
                    found = (reader.acvp if is_json else reader.record)(entry)
                elif oracle.defines("record_case") and not is_json and "return" not in entry.values:
                    found = _by_design(oracle, entry)
                else:
                    found = _by_argument(oracle.instance, entry)
                    unread |= _unread(entry, found[0][1])
                found = (
                    _as_commands(found, level, operation or instance.usual_operations[0]) if level else found
                )
            except _Skipped as reason:
                why_skipped.append(str(reason))
                continue
            for name, case in found:
                cases.setdefault(name, []).append(case)
    if not cases:
        others = ", ".join(sorted({param_set(e)[:40] for e in entries} - {param_set(e)[:40] for e in taken}))
        why = why_skipped[:1]
        if others == instance.param_set:
            why.append("It does not name its parameter set: choose that with --param-set.")
        elif others:
            why.append(f"{'The rest' if why else 'It'} is for {others}: choose that with --param-set.")
        raise InputError(" ".join([f"{path} has no test case that {instance.param_set} can run.", *why]))
    by_operation = {name: tuple(found) for name, found in cases.items()}
    return VectorFile(path, by_operation, len(entries) - len(taken) + len(why_skipped), tuple(sorted(unread)))


def _as_commands(found: Found, level: ServedLevel, core: str) -> Found:
    served = [(name, case) for name, case in found if name in level.service.operations]
    if not served:
        raise _Skipped(f"It tests {found[0][0]}, which the config's settings leave out.")
    return [(core, call) for name, case in served for call in level.calls(name, [case])]
