"""NIST's records for a signature scheme, signatures with a context string, and forgeries."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from dse.designs import Instance
from dse.kernel import Case
from dse.reading.spelling import problem
from dse.verify.drbg import SEED_BYTES
from dse.verify.oracles.base import GATE_SAMPLES
from dse.verify.oracles.context import Context, Record
from dse.verify.oracles.nist import REFUSED, NistOracle, master_generator
from dse.verify.values import Given, flipped

_MESSAGE_STEP = 33
_SIGNING_WORKLOAD = 32
_RANDOM_FORGERIES = 16


def context_questions(records: Sequence[Record], has_internal: bool = False) -> list[dict[str, bytes]]:
    """What NIST's records leave out: the longest and shortest context, no message, and no randomness."""
    deterministic = {"sign_coins": bytes(len(records[0]["sign_coins"]))}
    return [
        {**records[0], "ctx": bytes(range(255)), **deterministic},
        {**records[1], "ctx": b"\xff", "m": b""},
        {**records[2 % len(records)], **deterministic},
        *[{**records[0], "internal": b"\1"}] * has_internal,
    ]


class SignatureOracle(NistOracle):
    ARGUMENTS: ClassVar[Mapping[str, Sequence[str]]] = {
        "keygen": ("pk", "sk", "coins"),
        "sign": ("sig", "m", "mlen", "sk"),
        "verify": ("sig", "m", "mlen", "pk"),
    }

    @cached_property
    def takes_context(self) -> bool:
        return "ctx" in self.sizes("sign")

    @cached_property
    def internal_ctxlen(self) -> int | None:
        """The `ctxlen` with which the tops are the internal functions, if the design has one."""
        return self.instance.constants.get("internal_ctxlen") if self.takes_context else None

    def make_records(self) -> list[Record]:
        master = master_generator()
        records = {}
        for index in range(self.digests.records):
            seed = master.randombytes(SEED_BYTES)
            message = master.randombytes(_MESSAGE_STEP * (index + 1))
            records[f"record {index}"] = {"seed": seed, "m": message, **self.coins(seed)}
        keygen = {name: {"coins": record["keygen_coins"]} for name, record in records.items()}
        for case in self._roomy.baseline_cases("keygen", keygen):
            records[case.name].update(case.expected)
        return self._signed(list(records.values()))

    def record_fields(self, record: Record) -> dict[str, int | bytes]:
        signed = record["sig"] + record["m"]
        return {
            "seed": record["seed"],
            "mlen": len(record["m"]),
            "msg": record["m"],
            "pk": record["pk"],
            "sk": record["sk"],
            "smlen": len(signed),
            "sm": signed,
        }

    def record_case(self, operation: str, name: str, record: Record) -> Case:
        if operation == "keygen":
            return Case(name, {"coins": record["keygen_coins"]}, {"pk": record["pk"], "sk": record["sk"]}, 0)
        if operation == "sign":
            return self.context.case("sign", name, self._signing_inputs(record), {"sig": record["sig"]}, 0)
        inputs = {**self._message(record), "sig": record["sig"], "pk": record["pk"]}
        return self.context.case("verify", name, inputs, returns=REFUSED if record.get("forged") else 0)

    def workload_size(self, operation: str) -> int:
        usual = super().workload_size(operation)
        return _SIGNING_WORKLOAD if operation == "sign" and usual != GATE_SAMPLES else usual

    def corner_cases(self, operation: str, thorough: bool) -> list[Case]:
        if operation == "keygen":
            return []
        records = {f"context record {index}": record for index, record in enumerate(self._context_records)}
        if not thorough:
            records = dict(list(records.items())[:1])
        if operation == "verify":
            records |= self._forgeries(thorough)
        return [self.record_case(operation, name, record) for name, record in records.items()]

    def _forgeries(self, thorough: bool) -> dict[str, Record]:
        first = self.records()[0]
        size = len(first["sig"])
        alterations = [("m", len(first["m"]) - 1, 0x01), ("sig", size // 2, 0x01)]
        if thorough:
            generator = self.context.random("forgery")
            alterations += [("sig", 0, 0x01), ("sig", size - 1, 0x80), ("pk", 0, 0x01)]
            alterations += [
                ("sig", generator.randrange(size), 1 << generator.randrange(8))
                for _ in range(_RANDOM_FORGERIES)
            ]
        forged = {
            f"record 0 with byte {offset} of {key} forged": {key: flipped(first[key], offset, mask)}
            for key, offset, mask in alterations
        }
        if thorough and self.takes_context:
            forged["record 0 under another context"] = {"ctx": b"\0"}
        if thorough and self.internal_ctxlen is not None:
            forged["record 0 as the internal function's"] = {"internal": b"\1"}
        return {name: {**first, **change, "forged": b"\1"} for name, change in forged.items()}

    @cached_property
    def _context_records(self) -> list[Record]:
        if not self.takes_context:
            return []
        if "context_signatures" not in self.digests.hashes:
            raise problem(
                self.digests.where, "signing takes a context, so the digest 'context_signatures' is needed."
            )

        def make(oracle: SignatureOracle) -> list[Record]:
            records = oracle._signed(context_questions(self.records(), self.internal_ctxlen is not None))
            self.hold_to_digest("context_signatures", b"".join(record["sig"] for record in records))
            return records

        return self.trusted("context records", make)

    @cached_property
    def _roomy(self) -> Context:
        """The design sized for NIST's longest message, whatever the config's settings."""
        design, longest = self.instance.design, _MESSAGE_STEP * self.digests.records
        for settings in ({}, design.highest_settings):
            instance = Instance(design, self.instance.param_set, settings)
            if any(each.name == "m" and each.size_bytes >= longest for each in instance.arguments("sign")):
                return Context(instance, self.records)
        raise problem(design.operations["sign"].where, f"'m' must be able to hold NIST's {longest} bytes.")

    def _signed(self, records: Sequence[Record]) -> list[Record]:
        inputs = {f"record {index}": self._signing_inputs(record) for index, record in enumerate(records)}
        answers = self._roomy.baseline_cases("sign", inputs)
        return [{**record, **case.expected} for record, case in zip(records, answers, strict=True)]

    def _message(self, record: Record) -> dict[str, Given]:
        inputs: dict[str, Given] = {"m": record["m"], "mlen": len(record["m"])}
        if record.get("internal") and self.internal_ctxlen is not None:
            inputs["ctxlen"] = self.internal_ctxlen
        elif self.takes_context:
            inputs |= {"ctx": record.get("ctx", b""), "ctxlen": len(record.get("ctx", b""))}
        return inputs

    def _signing_inputs(self, record: Record) -> dict[str, Given]:
        randomness: dict[str, Given] = {
            name: record["sign_coins"] for name in ("rnd", "coins") if name in self.sizes("sign")
        }
        return {**self._message(record), "sk": record["sk"], **randomness}
