"""Switches and values that a design once had. Files are read with their successors; commands refuse them."""

from __future__ import annotations

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from dse.designs.switches import SWITCH_KEYS, Switch, value_text
from dse.reading.spelling import find_name, looks_numeric, problem
from dse.reading.yaml_file import NOTHING, Node


@dataclass(frozen=True)
class _Entry:
    name: str
    successor: str | None
    """Its own name if only values went, and None if nothing takes its place."""
    values: Mapping[str, str]

    def __str__(self) -> str:
        if not self.successor:
            return f"{self.name} is gone, with no successor"
        if not self.values:
            return f"{self.name} is now {self.successor}"
        return f"{self.name}={'/'.join(self.values)} is now {self.successor}={'/'.join(self.values.values())}"

    def value(self, node: Node) -> Node:
        """`node` is one value or several."""
        words = node.words()
        new = [replace(word, value=self._new(word)) for word in words]
        return node if new == words else replace(node, value=new)

    def _new(self, word: Node) -> str | list[Node] | dict[str, Node] | None:
        is_renamed = self.successor != self.name
        if is_renamed and self.values:
            number = replace(word, value=str(word.integer())) if looks_numeric(word.text()) else word
            return self.values[number.choice(f"value of {self.name}", self.values)]
        old = find_name(word.text(), self.values)
        return self.values[old] if old else word.value

    def rule(self, text: str) -> str:
        if not re.search(name := rf"(?i)\b{self.name}\b", text):
            return text
        if self.successor == self.name:
            return re.sub(
                r"""(?<=(["']))[\w -]+(?=\1)""",
                lambda word: self.values.get(find_name(word[0], self.values) or "", word[0]),
                text,
            )
        return re.sub(name, self.successor, text) if self.successor and not self.values else text


@dataclass(frozen=True)
class Retired:
    entries: Mapping[str, _Entry] = field(default_factory=dict)

    @classmethod
    def read(cls, node: Node) -> Retired:
        entries = {}
        for name, entry in node.matched(lambda key, _: key.lower()).items():
            fields = entry.fields("successor", "values")
            successor = fields["successor"].text() if "successor" in fields else name if fields else None
            values = {old: new.text() for old, new in fields.get("values", NOTHING).entries().items()}
            entries[name] = _Entry(name, successor, values)
        return cls(entries)

    def among(self, switches: Mapping[str, Switch]) -> Retired:
        """Less what a design that extends this one has brought back, or has no successor for."""

        def holds(entry: _Entry) -> bool:
            if entry.successor == entry.name and entry.name in switches:
                return not entry.values.keys() & map(value_text, switches[entry.name].values)
            return entry.name not in switches and (not entry.successor or entry.successor in switches)

        return Retired({name: entry for name, entry in self.entries.items() if holds(entry)})

    def refuse(self, name: str, value: str | None = None, where: str = "") -> None:
        if known := find_name(name, self.entries):
            entry = self.entries[known]
            if entry.successor != known or (value is not None and find_name(value, entry.values)):
                remedy = "Use that, which is other hardware." if entry.successor else "Leave it out."
                raise problem(where, f"{entry}. {remedy}")

    def values(self, node: Node) -> Node:
        """The `switches` of a config or a preset, in today's terms."""
        entries: dict[str, Node] = {}
        for key, given in node.entries().items():
            if not (name := find_name(key, self.entries)):
                entries[key] = given
            elif (entry := self.entries[name]).successor:
                entries[self._key(entry, key, node)] = entry.value(given)
        return self._told(node, entries)

    def declarations(self, node: Node) -> Node:
        """The `switches` of a manifest that extends this design, in today's terms."""
        entries: dict[str, Node] = {}
        for key, given in node.entries().items():
            entry = self.entries.get(find_name(key, self.entries) or "")
            keys = given.named("key", SWITCH_KEYS)
            new = {
                name: self._rule(each) if name in ("when", "allow") else each for name, each in keys.items()
            }
            if entry and (entry.successor == entry.name or not {"description", "kind"} <= keys.keys()):
                chosen = {name: entry.value(keys[name]) for name in ("values", "default") if name in keys}
                if not entry.successor or (given.value is None and entry.successor != entry.name):
                    continue
                # The other keys of a renamed switch spoke of the old hardware.
                key, new = (
                    self._key(entry, key, node),
                    (new if entry.successor == entry.name else {}) | chosen,
                )
            entries[key] = given if new == keys else replace(given, value=new)
        return self._told(node, entries)

    def files(self, node: Node) -> list[Node]:
        """The `helpers` of a manifest that extends this design, less those that are gone."""
        return [each for each in node.words() if each.text() not in self.entries]

    def _rule(self, node: Node) -> Node:
        if not isinstance(text := node.value, str):
            return node
        for entry in self.entries.values():
            text = entry.rule(text)
        return replace(node, value=text)

    @staticmethod
    def _key(entry: _Entry, key: str, node: Node) -> str:
        if not entry.successor or entry.successor == entry.name:
            return key
        if find_name(entry.successor, node.entries()):
            raise node.entries()[key].error(f"{entry}, which is given too. Keep only that.")
        return entry.successor

    def _told(self, node: Node, entries: dict[str, Node]) -> Node:
        if entries == node.entries():
            return node
        switches = (str(entry) for name, entry in self.entries.items() if name.isidentifier())
        _tell_once(node.where.rpartition(":")[0], "; ".join(switches))
        return replace(node, value=entries)


@cache
def _tell_once(file: str, changes: str) -> None:
    logging.getLogger(__name__).warning(
        "%s names hardware that the design no longer has: %s. It is read that way, so earlier figures "
        "do not apply. Write the new names there to end this note.",
        file,
        changes,
    )
