"""Reads a manifest's blackboxes, and sizes one for a variant."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from dse.csource.lexer import masked
from dse.designs.design import BlackboxSpec, find_file
from dse.designs.expressions import Expression
from dse.designs.instance import sized
from dse.designs.operations import read_argument, read_return_type
from dse.kernel import Blackbox
from dse.parts import RESOURCES
from dse.reading.spelling import problem
from dse.reading.yaml_file import Node

_MODULE = re.compile(r"\bmodule\s+(\w+)")


def _ports(fields: Mapping[str, Node]) -> int:
    if "ports" not in fields:
        return 1
    if "length" not in fields or fields["ports"].integer() not in (1, 2):
        raise fields["ports"].error("an array has 1 or 2 ports, and a scalar none.")
    return fields["ports"].integer()


def read_blackbox(function: str, node: Node, folders: Sequence[Path]) -> BlackboxSpec:
    fields = node.fields("when", "returns", required=("verilog", "latency", "arguments", "resources"))
    arguments = {
        name: (each, each.fields("type", "length", "direction", "ports"))
        for name, each in fields["arguments"].entries().items()
    }
    return BlackboxSpec(
        function=function,
        verilog=tuple(find_file(item, folders) for item in fields["verilog"].items()),
        latency=Expression.read(fields["latency"]),
        arguments=tuple(read_argument(name, *entry) for name, entry in arguments.items()),
        ports=tuple(_ports(keys) for _, keys in arguments.values()),
        return_type=read_return_type(fields, "void"),
        resources={
            name: Expression.read(count)
            for name, count in fields["resources"].named("resource", RESOURCES).items()
        },
        when=Expression.read(fields["when"]) if "when" in fields else None,
        where=node.where,
    )


def _count(expression: Expression, variables: Mapping[str, Any]) -> int:
    if (count := expression.integer(variables)) < 0:
        raise problem(expression.where, f"'{expression.text}' gives {count}, and must not be negative.")
    return count


def bound(
    spec: BlackboxSpec, verilog: str, variables: Mapping[str, Any], others: Iterable[Blackbox]
) -> Blackbox:
    modules = set(_MODULE.findall(masked(verilog)))
    if spec.function not in modules:
        raise problem(spec.where, f"its Verilog has no module '{spec.function}'. Name it as the C function.")
    for other in others:
        if twice := modules.intersection(_MODULE.findall(masked(other.verilog))):
            raise problem(spec.where, f"'{other.function}' has a module '{min(twice)}' too. Rename one.")
    declared = {name: _count(count, variables) for name, count in spec.resources.items()}
    return Blackbox(
        function=spec.function,
        verilog=verilog,
        latency=_count(spec.latency, variables),
        arguments=tuple(sized(argument, variables) for argument in spec.arguments),
        ports=spec.ports,
        return_type=spec.return_type,
        resources=dict.fromkeys(RESOURCES, 0) | declared,
    )
