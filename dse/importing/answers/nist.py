"""NIST's known-answer records as the user's code gives them, with tampered ciphertexts and forgeries."""

from __future__ import annotations

import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from dse.errors import InputError
from dse.importing.answers.original import MOST_COINS, Answered, Original, built, uneven_draws, with_coins
from dse.importing.reading.interface import COINS, Interval, Operation
from dse.importing.reading.nist_api import LONGEST_MESSAGE, MESSAGE_STEP, NistApi
from dse.importing.reading.sources import Sources
from dse.kernel import Case
from dse.reading.text import read_text
from dse.verify.drbg import SEED_BYTES, NistDrbg
from dse.verify.oracles.base import ALL_SAMPLES
from dse.verify.oracles.nist import master_generator
from dse.verify.oracles.recorded import Recorded
from dse.verify.values import flipped
from dse.verify.vector_files import MAX_VECTOR_FILE_BYTES
from dse.verify.vector_syntax import Entry, parse_rsp

Record = dict[str, bytes]
"""Arguments by name, with `seed`, and each operation's coins."""

_FEWEST_RECORDS = 8
_RECORDS_S = 20
"""A scheme that would take longer gets fewer records."""
_SIGNING_WORKLOAD = 32
_RANDOM_TAMPERINGS = 16
_PROBES = 3
_LEAST_COPY = 16
"""Bytes that the two keys must share for one to be taken as a copy of the other."""
_LENGTHS = {"sig": "siglen", "sm": "smlen", "m": "mlen"}
_ATTACHED = "attach", "open"


def _number(value: int) -> bytes:
    return value.to_bytes(4, "little")


def _trimmed(case: Case) -> Case:
    """An output counts only as far as its length says, and a refusal has none."""
    lengths = {
        name: case.expected[length]
        for name, length in _LENGTHS.items()
        if {name, length} <= case.expected.keys()
    }
    if lengths and case.returns:
        return replace(case, expected={})
    cut = {name: case.expected[name][: int.from_bytes(length, "little")] for name, length in lengths.items()}
    return replace(case, expected={**case.expected, **cut})


class _Scheme:
    def __init__(self, original: Original, operations: Sequence[Operation]) -> None:
        self._original = original
        self.operations = {each.name: each for each in operations}
        self.draws: dict[str, tuple[int, ...] | None] = {}
        """None where they vary."""

    def ask(self, name: str, records: Mapping[str, Record]) -> list[Case]:
        operation = self.operations[name]
        inputs = [each.name for each in operation.arguments if each.direction == "in"]
        questions = {
            label: {key: record[key] for key in inputs} | {COINS: record.get(f"{name}_coins", b"")}
            for label, record in records.items()
        }
        answers = self._original.run(operation, questions)
        for each in answers:
            if self.draws.setdefault(name, each.draws) != each.draws or sum(each.draws) > MOST_COINS:
                self.draws[name] = None
        return [_trimmed(each.case) for each in answers]

    def complete(self, records: Sequence[Record], names: Sequence[str]) -> dict[str, list[Case]]:
        """Runs the operations in turn on the records, which gain their outputs."""
        generators, cases = [NistDrbg(record["seed"]) for record in records], {}
        for name in names:
            calls = self.draws.get(name)
            for record, generator in zip(records, generators, strict=True):
                record[f"{name}_coins"] = generator.draw([MOST_COINS] if calls is None else calls)
            cases[name] = self.ask(name, {f"record {index}": each for index, each in enumerate(records)})
            for record, case in zip(records, cases[name], strict=True):
                if case.returns or any(
                    record.setdefault(key, value) != value for key, value in case.expected.items()
                ):
                    fault = f"returns {case.returns}" if case.returns else "does not give back what was sent"
                    raise InputError(
                        f"'{self.operations[name].function}', built for this machine, {fault} in "
                        f"{case.name}. Check the files and the -D options."
                    )
        return cases


def _question(seed: bytes, message: bytes | None) -> Record:
    return {"seed": seed} | ({} if message is None else {"m": message, "mlen": _number(len(message))})


def _questions(count: int, is_kem: bool) -> list[Record]:
    master = master_generator()
    return [
        _question(
            master.randombytes(SEED_BYTES), None if is_kem else master.randombytes(MESSAGE_STEP * (index + 1))
        )
        for index in range(count)
    ]


def _altered(records: Sequence[Record], changes: Sequence[tuple[int, str, int, int]]) -> dict[str, Record]:
    """Each change is a record, an argument, the offset of a byte and the bits to flip."""
    return {
        f"record {index} with byte {offset % len(record[name])} of {name} xor {mask:#04x}": record
        | {name: flipped(record[name], offset % len(record[name]), mask)}
        for index, name, offset, mask in changes
        for record in [records[index]]
    }


def _tampered(scheme: _Scheme, name: str, records: Sequence[Record], recorded: Recorded) -> None:
    generator = random.Random(name)
    target = next(each for each in ("ct", "sig", "sm") if scheme.operations[name].argument(each))
    size = len(records[0][target])
    anywhere = [
        (generator.randrange(len(records)), target, generator.randrange(size), 1 << generator.randrange(8))
        for _ in range(_RANDOM_TAMPERINGS)
    ]
    if name == "dec":
        # The last bit may be padding, which only an explicit check catches.
        gate = [(0, target, 0, 0x01), (1, target, -1, 0x80)]
        recorded.same_time = scheme.ask(
            name, _altered(records, [(0, target, 0, 0x01), (0, target, -1, 0x80)])
        )
    else:
        gate = [(0, "m" if target == "sig" else target, -1, 0x01), (0, target, size // 2, 0x01)]
        anywhere += [(0, target, 0, 0x01), (0, target, -1, 0x80), (0, "pk", 0, 0x01)]
    recorded.gate, recorded.full = (scheme.ask(name, _altered(records, each)) for each in (gate, anywhere))


def _secret_parts(records: Sequence[Record]) -> list[Interval]:
    """All of the secret key, but for what it copies from the public one."""
    first = records[0]
    blocks = SequenceMatcher(None, first["sk"], first["pk"], autojunk=False).get_matching_blocks()
    parts, start = [], 0
    for at, source, size in (each for each in blocks if each.size >= _LEAST_COPY):
        same = [
            i for i in range(size) if all(each["sk"][at + i] == each["pk"][source + i] for each in records)
        ]
        if len(same) >= _LEAST_COPY and same[-1] - same[0] + 1 == len(same):
            parts.append((start, at + same[0]))
            start = at + same[-1] + 1
    return [part for part in (*parts, (start, len(first["sk"]))) if part[0] < part[1]]


def _check_file(
    scheme: _Scheme, api: NistApi, path: Path, entries: Sequence[Entry], known: Sequence[Record]
) -> None:
    names = ["keygen", "enc", "dec"] if api.is_kem else ["keygen", *(_ATTACHED if api.attaches else ["sign"])]
    records = [_question(each.hex("seed"), None if api.is_kem else each.hex("msg")) for each in entries]
    if (
        api.is_kem
        and all(a["seed"] == b["seed"] for a, b in zip(records, known, strict=False))
        and len(records) <= len(known)
    ):
        records = list(known)
    else:
        scheme.complete([dict(each) for each in records[:1]], names)  # It learns their draws.
        scheme.complete(records, names)
    for entry, record in zip(entries, records, strict=False):
        record = record if api.is_kem or api.attaches else record | {"sm": record["sig"] + record["m"]}
        for key in ("pk", "sk", *(("ct", "ss") if api.is_kem else ("sm",))):
            if entry.hex(key) != record[key]:
                raise entry.error(
                    key,
                    f"the code gives another '{key}' for {entry.name}. Check the -D options. If {path.name} "
                    "is another scheme's, or was not made with NIST's generator, move it away.",
                )


def _check_files(scheme: _Scheme, api: NistApi, sources: Sources, known: Sequence[Record]) -> list[str]:
    """Gives what was checked. A file of other sizes is another parameter set's."""
    checked = []
    for path in sources.beside("*.rsp"):
        entries = [
            each
            for each in parse_rsp(read_text(path, MAX_VECTOR_FILE_BYTES), str(path))
            if {"seed", "pk", "sk"} <= each.values.keys()
            and (len(each.hex("seed")), len(each.hex("pk")), len(each.hex("sk")))
            == (SEED_BYTES, api.sizes["pk"], api.sizes["sk"])
            and (api.is_kem or 0 < len(each.hex("msg")) <= LONGEST_MESSAGE)
        ][: len(known)]
        if entries:
            _check_file(scheme, api, path, entries, known)
        checked.append(f"{len(entries)} record{'s' * (len(entries) != 1)} of {path.name}")
    return checked


def _for(operation: Operation, cases: Sequence[Case]) -> list[Case]:
    def own(values: Mapping[str, bytes]) -> dict[str, bytes]:
        return {name: value for name, value in values.items() if operation.argument(name)}

    return [replace(case, inputs=own(case.inputs), expected=own(case.expected)) for case in cases]


def nist_answers(sources: Sources, api: NistApi, wanted: Sequence[str]) -> Answered:
    operations = api.operations()
    names = [each.name for each in operations]
    attached = api.attached(*_ATTACHED) if api.attaches and not api.is_kem and sources.beside("*.rsp") else []
    with built(sources, [*operations, *attached], api.header, sanitized=False) as original:
        scheme = _Scheme(original, [*operations, *attached])
        scheme.complete(_questions(1, api.is_kem), names)
        started = time.monotonic()
        scheme.complete(_questions(_PROBES, api.is_kem), names)
        affordable = int(_RECORDS_S * _PROBES / (time.monotonic() - started))
        records = _questions(min(max(affordable, _FEWEST_RECORDS), ALL_SAMPLES), api.is_kem)
        cases = {name: Recorded(found) for name, found in scheme.complete(records, names).items()}
        _tampered(scheme, names[-1], records, cases[names[-1]])
        checked = _check_files(scheme, api, sources, records)
    answered = Answered(
        source=f"the imported code as it was, on {len(records)} of NIST's records and on altered inputs"
    )
    answered.source += f", where it agreed with {' and '.join(checked)}" if checked else ""
    is_fixed = all(len(each.get("sig", b"")) == api.sizes["bytes"] for each in records)
    for operation in (each for each in api.operations(is_fixed) if each.name in wanted):
        name, draws = operation.name, scheme.draws[operation.name]
        if draws is None:
            answered.refused[name] = uneven_draws(operation)
            continue
        secrets = {COINS: [(0, sum(draws))]} if sum(draws) else {}
        secrets |= {"sk": _secret_parts(records)} if name in ("dec", "sign") else {}
        answered.operations.append(final := replace(with_coins(operation, sum(draws)), secrets=secrets))
        groups = cases[name].samples, cases[name].gate, cases[name].full, cases[name].same_time
        samples, gate, full, same_time = (_for(final, each) for each in groups)
        answered.cases[name] = Recorded(
            samples, gate, full, same_time, _SIGNING_WORKLOAD if name == "sign" else None
        )
    return answered
