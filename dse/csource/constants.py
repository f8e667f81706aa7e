"""The integer constants that a C text computes with and compares with, found without a parser."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from dse.csource import lexer

_LONGEST_EXPRESSION = 15
"""In tokens."""
_NUMBER = re.compile(r"\b(0[xX][\da-fA-F]+|0[bB][01]+|\d+)[uUlL]*\b")
_CAST = re.compile(r"\(\s*(?:(?:u?int\d+_t|unsigned|signed|int|long|short|char)\s*)+\)|\bU?INT\d+_C\b")
_NAMED = re.compile(r"#[ \t]*define[ \t]+(\w+)[ \t]+(.+)|\b(\w+)\s*=(?!=)([^;,{}]+)")
_DECLARES_CONSTANTS = re.compile(r"#[ \t]*define.*|\bconst(?:expr)?\b[^;(){}=]*=[^;{]*|\benum\b[^;{]*\{[^}]*")
# Counters, subscripts and long tables say nothing of where the data's edges are.
_NOT_ABOUT_DATA = re.compile(
    r"\bfor\s*\([^;]*=\s*[\w()]+\s*;[^;]*;[^{;]*?(?:\+\+|--|[-+]=\s*\d\b)[^{;]*?\)|\[[^\[\]]*\]|\{(?:[^{};,]*,){8}[^{};]*\}"
    r"|(?m:^#[ \t]*define[ \t]+\w+[ \t].*)"
)
_COMPARISONS = {"<", "<=", ">", ">=", "==", "!=", "%", "case"}
_SIGNS = {"(", ")", "+", "-", "*", "/", "<<", ">>"}
_OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: a // (b or 1),
    ast.LShift: lambda a, b: a << b % 64,
    ast.RShift: lambda a, b: a >> b % 64,
}
_LIMITS = {f"INT{bits}_MAX": 2 ** (bits - 1) - 1 for bits in (8, 16, 32, 64)} | {
    f"UINT{bits}_MAX": 2**bits - 1 for bits in (8, 16, 32, 64)
}


class Constants(NamedTuple):
    """Without their signs."""

    compared: frozenset[int]
    """Beside a comparison, after `case`, or a modulus."""
    every: frozenset[int]


def _folded(node: ast.expr) -> int:
    match node:
        case ast.Constant(value=int(value)):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_folded(operand)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_folded(left), _folded(right))
    raise ValueError


@lru_cache(maxsize=4096)
def _value(tokens: tuple[str, ...]) -> int | None:
    # Python's parser has C's precedence for these signs.
    try:
        return _folded(ast.parse(" ".join(tokens), mode="eval").body)
    except (SyntaxError, ValueError):
        return None


def _decimal(number: re.Match[str]) -> str:
    digits = number[1]
    if len(digits) > 66:
        return "0"
    return str(int(digits, 8 if re.fullmatch("0[0-7]+", digits) else 10 if digits.isdigit() else 0))


def _tokens(code: str, names: Mapping[str, int]) -> tuple[str, ...]:
    words = (each[0] for each in lexer.tokens(code.replace("#", " ")))
    return tuple(str(abs(names[word])) if word in names else word for word in words)


def _names(code: str) -> dict[str, int]:
    names = dict(_LIMITS)
    for declaration in _DECLARES_CONSTANTS.findall(code):
        for macro, body, name, initializer in _NAMED.findall(declaration):
            tokens = _tokens(body or initializer, names)
            is_constant = all(token.isdecimal() or token in _SIGNS for token in tokens)
            if is_constant and len(tokens) <= _LONGEST_EXPRESSION and (value := _value(tokens)) is not None:
                names[macro or name] = value % 2**64 if value > 0 else value % -(2**64)
    return names


def _expressions(tokens: tuple[str, ...]) -> Iterator[tuple[int, bool]]:
    """Each run of tokens that has a constant value, and whether it is compared with."""
    for start, first in enumerate(tokens):
        if not (first.isdecimal() or first == "("):
            continue
        before = tokens[max(start - 2, 0) : start]
        before = before[:-1] if before[-1:] == ("-",) else before[-1:]
        for end in range(start + 1, min(start + _LONGEST_EXPRESSION, len(tokens)) + 1):
            last = tokens[end - 1]
            if not (last.isdecimal() or last in _SIGNS):
                break
            if (last.isdecimal() or last == ")") and (value := _value(tokens[start:end])) is not None:
                after = tokens[end : end + 1]
                is_whole = not set(after) & (_SIGNS - {")"})
                yield abs(value), bool(_COMPARISONS & {*(before if is_whole else ()), *after})


@lru_cache(maxsize=64)
def constants_in(text: str) -> Constants:
    code = _NUMBER.sub(_decimal, _CAST.sub(" ", lexer.masked(lexer.behaviour(text))))
    names = _names(code)
    statements = set(re.split(r"[;{}]", _NOT_ABOUT_DATA.sub(" ", code)))
    found = {each for statement in statements for each in _expressions(_tokens(statement, names))}
    found = {(value, is_compared) for value, is_compared in found if value <= 2**64}
    return Constants(
        frozenset(value for value, is_compared in found if is_compared),
        frozenset(value for value, _ in found),
    )
