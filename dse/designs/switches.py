"""Switches, as manifests and switch groups declare them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from dse.designs.expressions import Expression
from dse.errors import InputError, unknown_choice
from dse.reading import spelling
from dse.reading.yaml_file import NOTHING, Node

Value = bool | int | str
AUTO_PIPELINE = "auto_pipeline"
SWITCH_KEYS = (
    "description",
    "kind",
    "values",
    "default",
    "operations",
    "when",
    "allow",
    "vitis_only",
    "functions",
)


def value_text(value: Value) -> str:
    """A value as configs and the command line write it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Switch:
    name: str
    description: str
    kind: Literal["code", "directive"]
    values: tuple[Value, ...]
    default: Value
    operations: tuple[str, ...]
    when: Expression | None
    allow: Expression | None
    vitis_only: tuple[Value, ...]
    where: str
    functions: tuple[str, ...] = ()
    """The C functions whose cycles or area it changes, where the manifest says."""

    @property
    def mentions(self) -> frozenset[str]:
        """The names on which its applying and its allowed values depend."""
        return frozenset(name for rule in (self.when, self.allow) if rule for name in rule.names)

    def parse(self, given: Value, where: str = "") -> Value:
        """The value that `given` spells."""
        text = value_text(given)
        by_text = {value_text(value): value for value in self.values}
        if text in by_text:
            return by_text[text]
        words = [value for value in self.values if isinstance(value, str)]
        if word := spelling.find_name(text, words):
            return word
        try:
            if isinstance(self.default, bool):
                meant = value_text(spelling.parse_truth(text))
            elif (truth := spelling.truth_word(text)) is not None:
                meant = next((word for word in words if spelling.truth_word(word) is truth), text)
            else:
                meant = str(spelling.parse_integer(text))
        except InputError as error:
            if "ambiguous" in str(error):
                raise spelling.problem(where, str(error)) from error
            meant = text
        if meant not in by_text:
            raise unknown_choice(f"value of {self.name}", text, by_text, where)
        return by_text[meant]


def _integer_or_word(node: Node) -> int | str:
    text = node.text()
    if not spelling.looks_numeric(text):
        return text
    try:
        return node.integer()
    except InputError as error:
        raise InputError(f"{error} A switch takes whole numbers, or words such as half.") from error


def _read_values(node: Node) -> tuple[Value, ...]:
    texts = [item.text() for item in node.words()]
    values: list[Value]
    if all(spelling.truth_word(text) is not None for text in texts):
        values = [spelling.parse_truth(text) for text in texts]
    else:
        values = [_integer_or_word(item) for item in node.words()]
    if not values or len({value_text(value).lower() for value in values}) < len(values):
        raise node.error("a switch needs at least one value, and each only once.")
    spelling.refuse_alike((value, node.where) for value in values if isinstance(value, str))
    return tuple(values)


def read_operation_names(node: Node, operations: Iterable[str]) -> tuple[str, ...]:
    names = list(operations)
    chosen = (spelling.match_operation(item.text(), names, item.where) for item in node.words())
    return tuple(dict.fromkeys(chosen))


def read_switch(name: str, node: Node, operations: Sequence[str]) -> Switch:
    has_values = "values" in node.fields(*SWITCH_KEYS)
    required = ["description", "kind", *(["default"] if has_values else [])]
    fields = node.fields(*SWITCH_KEYS, required=required)
    values = _read_values(fields["values"]) if has_values else (False, True)
    switch = Switch(
        name=name,
        description=" ".join(fields["description"].text().split()),
        kind="code" if fields["kind"].choice("kind", ("code", "directive")) == "code" else "directive",
        values=values,
        default=values[0],
        operations=read_operation_names(fields.get("operations", NOTHING), operations) or tuple(operations),
        when=Expression.read(fields["when"]) if "when" in fields else None,
        allow=Expression.read(fields["allow"]) if "allow" in fields else None,
        vitis_only=(),
        where=node.where,
        functions=tuple(item.text() for item in fields.get("functions", NOTHING).words()),
    )
    default = fields.get("default")
    return replace(
        switch,
        default=switch.parse(default.text(), default.where) if default else switch.default,
        vitis_only=tuple(
            switch.parse(item.text(), item.where) for item in fields.get("vitis_only", NOTHING).words()
        ),
    )


def in_dependency_order(switches: Mapping[str, Switch]) -> dict[str, Switch]:
    """The switches in their own order, but each after those that its rules mention."""
    ordered: dict[str, Switch] = {}

    def place(switch: Switch, path: tuple[str, ...]) -> None:
        if switch.name in path:
            circle = " -> ".join((*path[path.index(switch.name) :], switch.name))
            raise spelling.problem(
                switch.where,
                f"the 'when' and 'allow' rules form a circle: {circle}. "
                "Put the rule on one switch only, and call its own value 'value'.",
            )
        if switch.name not in ordered:
            for name in switches:
                if name in switch.mentions:
                    place(switches[name], (*path, switch.name))
            ordered[switch.name] = switch

    for switch in switches.values():
        place(switch, ())
    return ordered
