"""Reads the operations of a manifest."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import cast, get_args

from dse.designs.design import ArgumentSpec, Interval, Operation, ServiceSpec
from dse.designs.expressions import Expression
from dse.kernel import Direction
from dse.reading.spelling import problem
from dse.reading.yaml_file import NOTHING, Node
from dse.service import FAMILIES

OPERATION_KEYS = ("top", "template", "returns", "constant_time", "wipes", "seconds", "arguments", "serves")
_INTEGER_TYPES = tuple(f"{sign}int{bits}_t" for sign in ("u", "") for bits in (8, 16, 32, 64))


def identifier(name: str, where: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise problem(where, f"'{name}' cannot be a name. Use letters, digits and underscores.")
    return name


def lower_identifier(name: str, where: str) -> str:
    return identifier(re.sub(r"[ -]", "_", name), where).lower()


def _interval(node: Node) -> Interval:
    ends = node.items()
    if len(ends) != 2:
        raise node.error("expected two values, such as [0, 32].")
    return Expression.read(ends[0]), Expression.read(ends[1])


def _secret(node: Node | None) -> bool | tuple[Interval, ...]:
    if node is None:
        return False
    if not isinstance(node.value, list):
        return node.truth()
    is_one_interval = bool(node.value) and not isinstance(node.value[0].value, list)
    return tuple(_interval(item) for item in ([node] if is_one_interval else node.value))


def read_argument(name: str, node: Node, fields: Mapping[str, Node]) -> ArgumentSpec:
    direction = (
        fields["direction"].choice("direction", get_args(Direction)) if "direction" in fields else "in"
    )
    if direction != "in" and "length" not in fields:
        raise node.error(f"the output '{name}' needs a length. For one value, write 'length: 1'.")
    return ArgumentSpec(
        name=identifier(name, node.where),
        ctype=fields["type"].choice("type", _INTEGER_TYPES) if "type" in fields else "uint8_t",
        length=Expression.read(fields["length"]) if "length" in fields else None,
        direction=cast(Direction, direction),
        range=_interval(fields["range"]) if "range" in fields else None,
        secret=_secret(fields.get("secret")),
    )


def read_return_type(fields: Mapping[str, Node], default: str) -> str:
    if "returns" not in fields:
        return default
    return fields["returns"].choice("type", ("int", "void", *_INTEGER_TYPES))


def _served(node: Node) -> ServiceSpec:
    with_hash, with_pieces = ("key_hash", "key_hash_bytes"), ("pieces", "session_bytes")
    fields = node.fields(*with_hash, *with_pieces, "key_hash_at", "switches", required=("commands", "level"))
    family = fields["commands"].choice("family of commands", FAMILIES)
    if any(each.has_piece for each in FAMILIES[family].commands):
        fields = node.fields("switches", required=("commands", "level", *with_pieces))
    else:
        fields = node.fields("key_hash_at", "switches", required=("commands", "level", *with_hash))
    key_hash_bytes, key_hash_at, session_bytes = (
        Expression.read(fields.get(name, Node("0", node.where)))
        for name in ("key_hash_bytes", "key_hash_at", "session_bytes")
    )
    return ServiceSpec(
        family=family,
        level=Expression.read(fields["level"]),
        key_hash=fields.get("key_hash", Node("shake_256", node.where)).choice(
            "hash", ("sha3_256", "shake_256")
        ),
        key_hash_bytes=key_hash_bytes,
        key_hash_at=key_hash_at,
        session_bytes=session_bytes,
        pieces=tuple(map(_interval, fields["pieces"].items())) if "pieces" in fields else (),
        switches={name: each.text() for name, each in fields.get("switches", NOTHING).entries().items()},
    )


def _core(name: str, node: Node, template: str) -> Operation:
    """The instance gives its arguments, which follow from the other operations'."""
    fields = node.fields("template", required=("top", "serves"))
    always = Expression("True", node.where)
    top = identifier(fields["top"].text(), fields["top"].where)
    template = fields["template"].text() if "template" in fields else template
    return Operation(
        name, top, template, "uint32_t", (), always, always, node.where, _served(fields["serves"])
    )


def read_operation(name: str, node: Node, template: str) -> Operation:
    if "serves" in node.fields(*OPERATION_KEYS):
        return _core(name, node, template)
    fields = node.fields(*OPERATION_KEYS, required=["arguments"])
    arguments = tuple(
        read_argument(key, each, each.fields("type", "length", "direction", "range", "secret"))
        for key, each in fields["arguments"].matched(lower_identifier).items()
    )
    returns = read_return_type(fields, "int")
    if returns == "void" and all(argument.direction == "in" for argument in arguments):
        raise node.error(f"'{name}' has no output to check. Give an argument 'direction: out'.")
    return Operation(
        name=name,
        top=identifier(fields["top"].text(), fields["top"].where) if "top" in fields else name,
        template=fields["template"].text() if "template" in fields else template,
        return_type=returns,
        arguments=arguments,
        constant_time=Expression.read(fields["constant_time"]) if "constant_time" in fields else None,
        wipes=Expression.read(fields["wipes"]) if "wipes" in fields else None,
        where=node.where,
        seconds=Expression.read(fields["seconds"]) if "seconds" in fields else None,
    )
