"""NIST's known-answer records, made by the design's baseline and trusted only if they hash right."""

from __future__ import annotations

import hashlib
import json
import re
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

from dse.designs import Instance, bundled_designs, load_design
from dse.kernel import Case
from dse.reading.spelling import find_name, problem
from dse.reading.yaml_file import read_fields
from dse.system import cache
from dse.verify.drbg import SEED_BYTES, NistDrbg
from dse.verify.oracles.base import ALL_SAMPLES, Oracle
from dse.verify.oracles.context import Record, WrongBaseline

REFUSED = -1
_HASHES = ("first_record", "all_records", "whole_file", "context_signatures")


@dataclass(frozen=True)
class Digests:
    hashes: Mapping[str, str]
    header: str
    origin: str
    where: str
    records: int = ALL_SAMPLES
    """How many of NIST's records they cover, from the first on."""


def read_digests(path: Path, param_set: str) -> Digests:
    sets = read_fields(path, required=["param_sets"])["param_sets"]
    name = find_name(param_set, sets.entries())
    if name is None:
        raise sets.error(f"there are no digests for {param_set}. Add them, or choose the oracle 'baseline'.")
    node = sets.entries()[name]
    fields = node.fields(*_HASHES, "header", "source", "records", required=("first_record", "origin"))
    if "all_records" not in fields and not ("whole_file" in fields and "header" in fields):
        raise node.error("give 'all_records', or 'whole_file' with 'header'.")
    hashes = {key: fields[key].text().lower() for key in _HASHES if key in fields}
    for key, digest in hashes.items():
        if not re.fullmatch(r"[0-9a-f]{64}", digest):
            raise fields[key].error("expected a SHA-256 digest: 64 hex digits.")
    header = fields["header"].text() if "header" in fields else ""
    records = fields["records"].integer() if "records" in fields else ALL_SAMPLES
    if not 2 <= records <= ALL_SAMPLES:
        raise fields["records"].error(f"expected 2 to {ALL_SAMPLES} records, since checks compare secrets.")
    origin = fields["origin"].choice("origin", ("published", "computed"))
    return Digests(hashes, header, origin, node.where, records)


def master_generator() -> NistDrbg:
    """The generator of each record's seed and message."""
    return NistDrbg(bytes(range(SEED_BYTES)))


def record_text(fields: Mapping[str, int | bytes]) -> str:
    return "".join(
        f"{name} = {value if isinstance(value, int) else value.hex().upper()}\n"
        for name, value in fields.items()
    )


class NistOracle(Oracle):
    ARGUMENTS: ClassVar[Mapping[str, Sequence[str]]]
    """By operation, the arguments that the oracle needs."""

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        operations = {name: each for name, each in instance.design.operations.items() if not each.serves}
        if set(operations) != set(self.ARGUMENTS):
            raise problem(
                self.spec.where, f"this oracle needs the operations {', '.join(self.ARGUMENTS)}, no more."
            )
        for operation, names in self.ARGUMENTS.items():
            if not set(names) <= set(self.sizes(operation)):
                raise problem(
                    operations[operation].where,
                    f"the oracle needs the arguments {', '.join(names)} of {operation}.",
                )
        self.calls = {operation: self._randombytes(operation) for operation in operations}

    @abstractmethod
    def make_records(self) -> list[Record]:
        """All the records, with the baseline's answers."""

    @abstractmethod
    def record_fields(self, record: Record) -> dict[str, int | bytes]:
        """A record's lines in an `.rsp` file, but for `count`."""

    @abstractmethod
    def record_case(self, operation: str, name: str, record: Record) -> Case: ...

    @cached_property
    def digests(self) -> Digests:
        assert self.spec.digests is not None
        return read_digests(self.spec.digests, self.instance.param_set)

    def description(self) -> str:
        count, origin = self.digests.records, self.digests.origin
        records = f"NIST's {count} records" if count == ALL_SAMPLES else f"{count} records from NIST's seeds"
        return f"{records}, held to their {origin} digest, and altered inputs"

    def sizes(self, operation: str) -> dict[str, int]:
        return {argument.name: argument.size_bytes for argument in self.instance.arguments(operation)}

    def coins(self, seed: bytes) -> dict[str, bytes]:
        """What each operation draws in one record: the generator runs on from one into the next."""
        generator = NistDrbg(seed)
        return {f"{operation}_coins": generator.draw(self.calls[operation]) for operation in self.ARGUMENTS}

    def samples(self, operation: str, count: int) -> list[Case]:
        records = self.records()[:count]
        return [
            self.record_case(operation, f"record {index}", record) for index, record in enumerate(records)
        ]

    def records(self) -> Sequence[Record]:
        return self._records

    def trusted(self, label: str, make: Callable[[Self], list[Record]]) -> list[Record]:
        """Records that `make` has held to the digests. Those alone name them, whichever code made them."""
        key = cache.content_key(label, self.spec.kind, self.digests.hashes, self.calls)
        if stored := cache.load("records", key):
            return [
                {name: bytes.fromhex(value) for name, value in each.items()} for each in json.loads(stored)
            ]
        try:
            records = make(self)
        except WrongBaseline:
            # An altered copy of a bundled design gets the same verdicts whether or not the cache is empty.
            if (original := self._bundled_original()) is None:
                raise
            records = make(original)
        plain = [{name: value.hex() for name, value in record.items()} for record in records]
        cache.save("records", key, json.dumps(plain).encode())
        return records

    def hold_to_digest(self, name: str, content: bytes) -> None:
        wanted, found = self.digests.hashes.get(name), hashlib.sha256(content).hexdigest()
        if wanted and found != wanted:
            raise WrongBaseline(
                f"the baseline of {self.instance.param_set} does not give the known answers, so no "
                f"variant can be checked: its {name} digest is {found[:12]}, not {wanted[:12]} "
                f"({self.digests.where})"
            )

    @cached_property
    def _records(self) -> list[Record]:
        records = self.trusted("records", NistOracle._checked_records)
        for operation in self.ARGUMENTS:
            sizes, case = self.sizes(operation), self.record_case(operation, "", records[0])
            for name, value in {**case.inputs, **case.expected}.items():
                if name in ("pk", "sk", "ct", "ss", "sig") and len(value) != sizes[name]:
                    where = self.instance.design.operations[operation].where
                    raise problem(
                        where, f"{name} has {sizes[name]} bytes here, but {len(value)} in the records."
                    )
        return records

    def _checked_records(self) -> list[Record]:
        records = self.make_records()
        texts = [record_text({"count": i, **self.record_fields(record)}) for i, record in enumerate(records)]
        self.hold_to_digest("first_record", texts[0].encode())
        self.hold_to_digest("all_records", "\n".join(texts).encode())
        self.hold_to_digest("whole_file", "\n".join([f"# {self.digests.header}\n", *texts, ""]).encode())
        return records

    def _bundled_original(self) -> Self | None:
        for design in map(load_design, bundled_designs()):
            is_alike = design.oracle.kind == self.spec.kind and self.instance.param_set in design.param_sets
            if is_alike and design.folder != self.instance.design.folder:
                original = type(self)(Instance(design, self.instance.param_set))
                if (original.digests.hashes, original.calls) == (self.digests.hashes, self.calls):
                    return original
        return None

    def _randombytes(self, operation: str) -> list[int]:
        variables = self.instance.variables(operation)
        calls = [size.integer(variables) for size in self.spec.randombytes.get(operation, ())]
        sizes = self.sizes(operation)
        size = sizes.get("coins", sizes.get("rnd", 0))
        if sum(calls) != size or min(calls, default=0) < 0:
            raise problem(
                self.spec.where,
                f"the randombytes calls of {operation} draw {sum(calls)} bytes, but it takes {size}. "
                "Make them agree.",
            )
        return calls
