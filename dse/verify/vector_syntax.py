"""The syntax of vector files: NIST's `.rsp`, and ACVP's JSON, nested or flattened."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

from dse.errors import InputError
from dse.reading import spelling


class _Number(str):
    """A JSON number as it was written, whose digits are decimal."""


@dataclass
class Entry:
    """One record or test case. Its keys are `spelling.squeezed`."""

    name: str
    where: str
    values: dict[str, str] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)
    syntax: Literal["rsp", "json", "acvp"] = "rsp"
    """`acvp` is JSON with `testGroups`."""

    def error(self, key: str, message: str) -> InputError:
        return spelling.problem(self.places.get(key, self.where), message)

    def text(self, key: str) -> str:
        if key not in self.values:
            doubt = "cut short" if self.syntax == "rsp" else "one without answers"
            raise self.error(key, f"{self.name} has no '{key}'. Is the file {doubt}, or of another scheme?")
        return self.values[key]

    def hex(self, key: str) -> bytes:
        if isinstance(text := self.text(key), _Number):
            raise self.error(
                key, f"'{key}' of {self.name} is the number {text[:40]}. Give its bytes in hex, in quotes."
            )
        digits = re.sub(r"\s", "", text).lower().removeprefix("0x")
        if stray := re.search(r"[^0-9a-f]", digits):
            raise self.error(key, f"'{key}' of {self.name} holds {stray[0]!r}, which is not a hex digit.")
        if len(digits) % 2:
            raise self.error(key, f"'{key}' of {self.name} has an odd number of hex digits. Is it cut short?")
        return bytes.fromhex(digits)

    def integer(self, key: str) -> int:
        return spelling.parse_integer(self.text(key), self.places.get(key, self.where))

    def truth(self, key: str) -> bool:
        return spelling.parse_truth(self.text(key), self.places.get(key, self.where))


def parse_rsp(text: str, name: str) -> list[Entry]:
    entries: list[Entry] = []
    for number, raw in enumerate(text.split("\n"), 1):
        line, where = raw.partition("#")[0].strip(), f"{name}:{number}"
        if not line or (line.startswith("[") and line.endswith("]")):
            continue
        written, equals, value = line.partition("=")
        key, value = spelling.squeezed(written), value.strip().strip("\"'")
        if not equals or not key:
            raise InputError(f"{where}: expected 'name = value', but found '{line[:40]}'.")
        if key == "count":
            entries.append(Entry(f"record {spelling.parse_integer(value, where)}", where))
        elif not entries:
            raise InputError(f"{where}: a record must start with a line 'count = N'.")
        elif key in entries[-1].values:
            raise InputError(
                f"{where}: '{key}' is given twice in {entries[-1].name}. Keep one, or add a 'count' line."
            )
        entries[-1].values[key], entries[-1].places[key] = value, where
    return entries


def unknown_json(name: str) -> InputError:
    return InputError(
        f"{name} is JSON of an unknown format. Give ACVP's internalProjection.json, or an object whose "
        "'cases' each have a 'function' and its values."
    )


def parse_json(text: str, name: str) -> list[Entry]:
    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if spelling.squeezed(key) in found:
                raise InputError(f"{name}: the key '{key[:40]}' is given twice in one object. Keep one.")
            found[spelling.squeezed(key)] = value
        return found

    try:
        root = json.loads(text, object_pairs_hook=mapping, parse_int=_Number, parse_float=_Number)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno}: broken JSON: {error.msg}.") from error
    except RecursionError as error:
        raise InputError(f"{name}: this JSON is nested too deeply to be a vector file.") from error

    entries: list[Entry] = []

    def collect(node: Any, inherited: dict[str, str], lists: tuple[str, ...], is_acvp: bool) -> None:
        """A case has the scalars of the groups around it, as well as its own."""
        for item in node if isinstance(node, list) else [node]:
            if not isinstance(item, dict):
                raise unknown_json(name)
            scalars = inherited | {
                key: str(value) if isinstance(value, bool) else value
                for key, value in item.items()
                if isinstance(value, str | bool)
            }
            if inner := next((key for key in lists if key in item), None):
                collect(item[inner], scalars, ("tests",) if inner == "testgroups" else (), inner != "cases")
            elif "acvversion" not in item:
                label = f"tcId {scalars['tcid'][:20]}" if "tcid" in scalars else f"case {len(entries)}"
                entries.append(Entry(label, name, scalars, syntax="acvp" if is_acvp else "json"))

    collect(root, {}, ("cases", "testgroups"), False)
    return entries
