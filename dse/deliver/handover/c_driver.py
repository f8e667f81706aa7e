"""The C driver: a function for each command, and NIST's API."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping
from itertools import zip_longest
from typing import NamedTuple

import jinja2

from dse.deliver.handover.product import DIGEST_BYTES, MESSAGE, SUPPORT, VARYING, Product, identifier
from dse.registers import REGISTERS
from dse.service import Command, Status
from dse.system.templating import template
from dse.verify.vector_files import HASH_ARC
from dse.wrapper import signature, stream_bytes

_LINE = 116


class _Size(NamedTuple):
    stem: str
    by_level: Mapping[int, int]

    @property
    def macro(self) -> str:
        return f"{self.stem}_BYTES"

    @property
    def most(self) -> str:
        return f"{self.stem}_MAX_BYTES"

    @property
    def expression(self) -> str:
        return _by_level(self.by_level)


class _Field(NamedTuple):
    name: str
    size: _Size | None
    """None for a message."""
    is_counted: bool
    """Its length is a parameter."""

    @property
    def length(self) -> str:
        return f"{self.size.macro}(level)" if self.size and not self.is_counted else f"{self.name}_bytes"


class _Function(NamedTuple):
    command: Command
    code: str
    prototype: str
    takes: list[_Field]
    gives: list[_Field]
    drawn: _Field | None
    calls: list[str]


def _by_level(values: Mapping[int, int]) -> str:
    if len(set(values.values())) == 1:
        return f"{max(values.values())}u"
    return f"({''.join(f'(level) == {level} ? {value}u : ' for level, value in values.items())}0u)"


def _wrapped(prototype: str) -> str:
    """Broken only after commas."""
    glued = re.sub(r"(?<!,) ", "\0", prototype)
    lines = textwrap.wrap(glued, _LINE, subsequent_indent=" " * (prototype.index("(") + 1))
    return "\n".join(lines).replace("\0", " ")


def _label(text: str) -> str:
    """For a string literal."""
    return re.sub(r"[^A-Za-z0-9.+-]", "_", text).upper()


def _render(file: str) -> jinja2.Template:
    return template(SUPPORT / f"{file}.j2", identifier=identifier, wrapped=_wrapped, label=_label)


def _size(product: Product, command: Command, field: str) -> _Size:
    """A random field is named by its operation too, since each has its own length."""
    levels = product.service.levels
    is_random = field in product.draws(levels[0], command)
    stem = "_".join([product.name, *[command.operation or ""] * is_random, field]).upper()
    return _Size(
        stem, {each.number: (each.request(command) | each.response(command))[field] for each in levels}
    )


def _function(product: Product, command: Command) -> _Function:
    levels = product.service.levels
    request, draws = list(levels[0].request(command)), product.draws(levels[0], command)
    # What may come from a stranger has a length, which the core checks.
    counted = set() if command.streams else set(request[-1:]) - {"mu", *draws}
    takes = [_Field(name, _size(product, command, name), name in counted) for name in request]
    takes += [_Field(MESSAGE, None, True)] * command.streams
    gives = [_Field(name, _size(product, command, name), False) for name in levels[0].response(command)]
    parameters = ["pqc_core *core", *["unsigned level"] * bool(command.operation)]
    for each in gives:
        parameters += [f"uint8_t *{each.name}", *[f"size_t *{VARYING}_bytes"] * (each.name == VARYING)]
    for each in takes:
        parameters += [f"const uint8_t *{each.name}", *[f"size_t {each.length}"] * each.is_counted]
    drawn = next((each for each in takes if each.name in draws), None)
    calls = zip_longest(*(product.draws(each, command)[drawn.name] for each in levels if drawn), fillvalue=0)
    return _Function(
        command,
        f"{product.name}_{command.name}".upper(),
        _wrapped(f"pqc_status {product.name}_{command.name}({', '.join(parameters)})"),
        takes,
        gives,
        drawn,
        [_by_level({level.number: size for level, size in zip(levels, call, strict=True)}) for call in calls],
    )


def c_driver_files(product: Product) -> dict[str, str]:
    service, name, requests = product.service, product.name, product.known_answers
    functions = [_function(product, command) for command in service.commands.values()]
    sizes = [field.size for each in functions for field in (*each.gives, *each.takes) if field.size]
    if service.measured_level.pieces:
        sizes.append(_Size(f"{name}_sig".upper(), {each.number: each.size("sig") for each in service.levels}))
    packets = dict.fromkeys(
        filter(None, (packet for each in requests for packet in (each.packet, each.response)))
    )
    names = {
        "name": name,
        "NAME": name.upper(),
        "id": signature(product.kernel),
        "beat_bytes": stream_bytes(product.kernel),
        "longest": service.data_bytes,
        "registers": REGISTERS,
        "statuses": list(Status),
        "digests": {identifier(each).upper(): size for each, size in DIGEST_BYTES.items()},
        "hash_arc": list(HASH_ARC),
        "levels": service.levels,
        "usual_level": service.measured_level,
        "commands": service.commands,
        "functions": functions,
        "varying": VARYING,
        "sizes": {each.stem: each for each in sizes}.values(),
        "operations": service.operations,
        "requests": requests,
        "packets": {content: number for number, content in enumerate(packets)},
    }
    names["family"] = _render("kem" if service.family == "kem" else "signature").make_module(names)
    files = {each: each for each in ("pqc_core.h", "pqc_core.c", "api.h")}
    files |= {f"{name}.h": "core.h", f"{name}.c": "core.c", f"{name}_self_test.c": "self_test.c"}
    return {path: _render(source).render(names) for path, source in files.items()}
