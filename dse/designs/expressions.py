"""The Jinja expressions of a manifest, and the functions that they and the templates may call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

import jinja2
from jinja2 import meta
from jinja2.runtime import Context
from jinja2.utils import missing

from dse.errors import InputError, unknown_choice
from dse.reading.spelling import parse_integer, problem, refuse_two_readings, squeezed, truth_word
from dse.reading.yaml_file import Node

MAX_RANGE = 1 << 20


def ceil_div(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


def clog2(count: int) -> int:
    return (count - 1).bit_length()


def bit_reverse(value: int, bits: int) -> int:
    return sum((value >> bit & 1) << (bits - 1 - bit) for bit in range(bits))


def fail(reason: str) -> NoReturn:
    raise jinja2.TemplateRuntimeError(reason)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (min, max, abs, pow, ceil_div, clog2, bit_reverse, fail)
}


def bounded_range(*bounds: int) -> range:
    values = range(*bounds)
    if len(values) > MAX_RANGE:
        raise ValueError(f"a range of {len(values):,} values is over the limit of {MAX_RANGE:,}")
    return values


class Word(str):
    """A name or a switch's value, which equals its other spellings. It is printed and hashed as written."""

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and squeezed(self) == squeezed(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def with_words(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: Word(value) if isinstance(value, str) else value for name, value in values.items()}


class _AnyCaseContext(Context):
    """A manifest's names are kept in lower case, however its author and its templates write them."""

    def resolve_or_missing(self, key: str) -> Any:
        value = super().resolve_or_missing(key)
        return self.parent.get(key.lower(), missing) if value is missing else value


class StrictEnvironment(jinja2.Environment):
    context_class = _AnyCaseContext

    def __init__(self, **options: Any) -> None:
        super().__init__(undefined=jinja2.StrictUndefined, **options)


_ENVIRONMENT = StrictEnvironment()
# Jinja leaves its own globals out of an expression's names, but a constant may be called `namespace` too.
_JINJA_GLOBALS = dict(_ENVIRONMENT.globals, range=bounded_range)
_ENVIRONMENT.globals.clear()


@cache
def _compiled(text: str) -> tuple[Callable[..., Any], frozenset[str]]:
    function = _ENVIRONMENT.compile_expression(text, undefined_to_none=False)
    names = meta.find_undeclared_variables(_ENVIRONMENT.parse("{{ " + text + " }}"))
    return function, frozenset(name.lower() for name in names)


@dataclass(frozen=True)
class Expression:
    text: str
    where: str

    @classmethod
    def read(cls, node: Node) -> Expression:
        text = node.text()
        if (truth := truth_word(text)) is not None:
            text = str(truth)
        elif text[:1].isdigit():
            refuse_two_readings(text, node.where, ".")
            try:
                text = str(parse_integer(text))
            except InputError:
                text = node.text()
        try:
            _compiled(text)
        except (jinja2.TemplateSyntaxError, RecursionError, SyntaxError, ValueError) as error:
            raise node.error(f"cannot read the expression '{text[:80]}': {error}.") from error
        return cls(text, node.where)

    @property
    def names(self) -> frozenset[str]:
        return _compiled(self.text)[1]

    def check_names(self, known: Iterable[str]) -> None:
        choices = list(known)
        if unknown := self.names.difference(choices, _JINJA_GLOBALS):
            raise unknown_choice("name", min(unknown), choices, self.where)

    def evaluate(self, variables: Mapping[str, Any]) -> Any:
        self.check_names(variables)
        given = {name: variables[name] for name in self.names if name in variables}
        try:
            value = _compiled(self.text)[0](_JINJA_GLOBALS | given)
            if isinstance(value, jinja2.Undefined):
                str(value)  # Raises, naming what is undefined.
        except Exception as error:
            raise problem(self.where, f"cannot evaluate '{self.text}': {error}.") from error
        return value

    def integer(self, variables: Mapping[str, Any]) -> int:
        value = self.evaluate(variables)
        if isinstance(value, bool) or not isinstance(value, int):
            raise problem(self.where, f"'{self.text}' gives {value!r}, not a whole number. Divide with //.")
        return value
