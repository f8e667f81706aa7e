"""The pragmas that the compiler honours, in the spellings of Vitis HLS 2020.2 and later."""

from __future__ import annotations

import ast
import contextlib
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from dse.csource.errors import CompileError, Location
from dse.csource.pragmas import WrittenPragma, parse_pragma

_SPLIT = ({"variable", "factor", "dim"}, {"cyclic", "block", "complete"})
_GRAMMAR: dict[str, tuple[set[str], set[str]]] = {
    "PIPELINE": ({"ii", "style"}, {"off"}),
    "UNROLL": ({"factor"}, {"skip_exit_check", "off"}),
    "ARRAY_PARTITION": _SPLIT,
    "ARRAY_RESHAPE": _SPLIT,
    "INLINE": (set(), {"off", "recursive"}),
    "ALLOCATION": ({"instances", "limit"}, {"function", "operation"}),
    "DEPENDENCE": (
        {"variable", "distance"},
        {"inter", "intra", "raw", "war", "waw", "true", "false", "array", "pointer"},
    ),
    "LOOP_FLATTEN": (set(), {"off"}),
    "LOOP_MERGE": (set(), {"force"}),
    "LOOP_TRIPCOUNT": ({"min", "max", "avg"}, set()),
    "BIND_OP": ({"variable", "op", "impl", "latency"}, set()),
    "BIND_STORAGE": ({"variable", "type", "impl", "latency"}, set()),
    "INTERFACE": ({"port", "depth", "storage_type"}, {"ap_memory", "ap_ctrl_hs", "ap_none"}),
}
"""For each pragma the keys that take a value, and the bare words."""
_KEYS_FOR_WORDS = {"type", "mode", "direction", "dependent", "class"}
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.RShift: operator.rshift,
    ast.LShift: lambda value, amount: value << min(amount, 64),
}
_MAX_LENGTH = 1000


class UnsupportedPragma(Exception):
    """The pragma is dropped, with this as the warning."""


def _evaluate(tree: ast.expr) -> int:
    if isinstance(tree, ast.Constant) and type(tree.value) is int:
        return tree.value
    if isinstance(tree, ast.UnaryOp) and isinstance(tree.op, ast.USub):
        return -_evaluate(tree.operand)
    if isinstance(tree, ast.BinOp) and type(tree.op) in _OPERATORS:
        return _OPERATORS[type(tree.op)](_evaluate(tree.left), _evaluate(tree.right))
    raise ValueError


@dataclass(frozen=True)
class Pragma:
    name: str
    words: frozenset[str]
    values: dict[str, str]
    where: Location

    def number(self, key: str, least: int = 1) -> int | None:
        if key not in self.values:
            return None
        text = re.sub(r"(?<=\d)[uUlL]+\b", "", self.values[key])
        try:
            value = _evaluate(ast.parse(text, mode="eval").body)
        except (SyntaxError, ValueError, ZeroDivisionError, RecursionError, MemoryError):
            raise CompileError(
                self.where, f"{self.name} needs a whole number for {key}, not '{text}'"
            ) from None
        if value < least:
            raise CompileError(self.where, f"{self.name} needs {key} to be {least} or more, not {value}")
        return value

    @property
    def variable(self) -> tuple[str, ...]:
        """The variable's name, then those of its members."""
        return tuple(re.split(r"\.|->", re.sub(r"\[[^\]]*\]|[\s&*]", "", self.values.get("variable", ""))))


def read_pragma(text: str, where: Location) -> Pragma | None:
    """None for a pragma that is another tool's."""
    if not (written := parse_pragma(text)):
        return None
    name = written.name
    if written.tool == "DSE":
        with contextlib.suppress(UnsupportedPragma):
            if name == "PUBLIC":
                return _read_options(written, ({"variable", "first", "count"}, set()), where)
        raise CompileError(where, "write this pragma as: DSE PUBLIC variable=NAME [first=N] [count=N]")
    if name not in _GRAMMAR:
        raise UnsupportedPragma(f"pragma {name} is not honoured: the built-in compiler does not know it")
    pragma = _read_options(written, _GRAMMAR[name], where)
    if {"port", "storage_type"} <= pragma.values.keys():  # It is how Vitis HLS binds an argument's memory.
        values = {"variable": pragma.values["port"], "type": pragma.values["storage_type"]}
        return Pragma("BIND_STORAGE", frozenset(), values, where)
    return pragma


def _read_options(written: WrittenPragma, grammar: tuple[set[str], set[str]], where: Location) -> Pragma:
    if len(written.rest) > _MAX_LENGTH:
        raise CompileError(where, f"a pragma can have at most {_MAX_LENGTH} characters")
    keys, allowed = grammar
    name, words, values = written.name, set(), {}
    for key, value, text in written.options:
        if not key:
            raise CompileError(where, f"cannot read '{text}' in pragma {name}")
        if value is not None and key in keys:
            values[key] = value
        elif value is None and key in allowed:
            words.add(key)
        elif value is not None and key in _KEYS_FOR_WORDS and value.lower() in allowed:
            words.add(value.lower())
        elif value is not None and key in allowed and value.lower() in ("true", "false"):
            words.update([key] if value.lower() == "true" else [])
        else:
            raise UnsupportedPragma(f"pragma {name} is not honoured: '{text}' is not supported")
    if "variable" in keys and "variable" not in values:
        raise UnsupportedPragma(f"pragma {name} is not honoured: it names no variable")
    return Pragma(name, frozenset(words), values, where)
