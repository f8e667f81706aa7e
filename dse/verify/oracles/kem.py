"""NIST's records for a key-encapsulation mechanism, and tampered ciphertexts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

from dse.errors import InputError
from dse.kernel import Case
from dse.verify.drbg import SEED_BYTES
from dse.verify.oracles.context import Record, WrongBaseline
from dse.verify.oracles.nist import NistOracle, master_generator
from dse.verify.values import flipped

Tampering = tuple[int, int, int]
"""The record, the offset of the ciphertext's byte, and the bits to flip."""
_RANDOM_TAMPERINGS = 16


class KemOracle(NistOracle):
    ARGUMENTS: ClassVar[Mapping[str, Sequence[str]]] = {
        "keygen": ("pk", "sk", "coins"),
        "enc": ("ct", "ss", "pk", "coins"),
        "dec": ("ss", "ct", "sk"),
    }

    def make_records(self) -> list[Record]:
        master = master_generator()
        seeds = [master.randombytes(SEED_BYTES) for _ in range(self.digests.records)]
        records = {f"record {index}": {"seed": seed, **self.coins(seed)} for index, seed in enumerate(seeds)}
        keygen = {name: {"coins": record["keygen_coins"]} for name, record in records.items()}
        for case in self.context.baseline_cases("keygen", keygen):
            records[case.name].update(case.expected)
        enc = {name: {"pk": record["pk"], "coins": record["enc_coins"]} for name, record in records.items()}
        for case in self.context.baseline_cases("enc", enc):
            records[case.name].update(case.expected)
        return list(records.values())

    def record_fields(self, record: Record) -> dict[str, int | bytes]:
        return {name: record[name] for name in ("seed", "pk", "sk", "ct", "ss")}

    def record_case(self, operation: str, name: str, record: Record) -> Case:
        def pick(*names: str) -> dict[str, bytes]:
            return {key: record[f"{operation}_coins" if key == "coins" else key] for key in names}

        if operation == "keygen":
            return Case(name, pick("coins"), pick("pk", "sk"), 0)
        if operation == "enc":
            return Case(name, pick("pk", "coins"), pick("ct", "ss"), 0)
        return Case(name, pick("ct", "sk"), pick("ss"), 0)

    def corner_cases(self, operation: str, thorough: bool) -> list[Case]:
        if operation != "dec":
            return []
        size = self.sizes("dec")["ct"]
        # The last bit may be padding, which only an explicit check catches.
        tamperings = [(0, 0, 0x01), (1, size - 1, 0x80)]
        generator = self.context.random("tampering")
        for record in range(2, 2 + _RANDOM_TAMPERINGS * thorough):
            tamperings.append((record, generator.randrange(size), 1 << generator.randrange(8)))
        return self._tampered(tamperings)

    def same_time_as_first(self, operation: str) -> list[Case]:
        return (
            self._tampered([(0, 0, 0x01), (0, self.sizes("dec")["ct"] - 1, 0x80)])
            if operation == "dec"
            else []
        )

    def _tampered(self, tamperings: Sequence[Tampering]) -> list[Case]:
        records = self.records()
        inputs = {
            f"record {index} with byte {offset} of ct tampered": {
                "ct": flipped(records[index]["ct"], offset, mask),
                "sk": records[index]["sk"],
            }
            for index, offset, mask in tamperings
        }
        if self.defines("rejection_secret"):
            return [
                Case(name, given, {"ss": self._rejection_secret(given)}, 0) for name, given in inputs.items()
            ]
        cases = self.context.baseline_cases("dec", inputs)
        for case, (index, _, _) in zip(cases, tamperings, strict=True):
            if case.expected["ss"] == records[index]["ss"]:
                raise WrongBaseline(f"the baseline's dec accepts {case.name}")
        return cases

    def _rejection_secret(self, inputs: Mapping[str, bytes]) -> bytes:
        secret, size = self.call("rejection_secret", inputs["sk"], inputs["ct"]), self.sizes("dec")["ss"]
        if not isinstance(secret, bytes) or len(secret) != size:
            raise InputError(f"{self.spec.model}: rejection_secret must give {size} bytes.")
        return secret
