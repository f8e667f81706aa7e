"""The values and types of C's numbers, characters and strings."""

from __future__ import annotations

import re
from functools import cache

from dse.hls.frontend.ctypes import (
    INT,
    LONG,
    UNSIGNED,
    UNSIGNED_LONG,
    IntType,
)

_ESCAPE = re.compile(rb"\\(?:x([0-9a-fA-F]+)|([0-7]{1,3})|(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|(.))")
_LETTER_ESCAPES = bytes.maketrans(b"abefnrtv", b"\a\b\x1b\f\n\r\t\v")


def string_bytes(literal: str) -> bytes:
    def unescaped(escape: re.Match[bytes]) -> bytes:
        hexadecimal, octal, universal, letter = escape.groups()
        if universal:
            return chr(min(int(universal[1:], 16), 0x10FFFF)).encode(errors="replace")
        if letter:
            return letter.translate(_LETTER_ESCAPES)
        return bytes([(int(hexadecimal, 16) if hexadecimal else int(octal, 8)) & 0xFF])

    return _ESCAPE.sub(unescaped, literal[literal.index(literal[-1]) + 1 : -1].encode())


def enumerator_type(value: int) -> IntType:
    return next(
        (each for each in (INT, UNSIGNED, LONG) if each.facts.lo <= value <= each.facts.hi), UNSIGNED_LONG
    )


@cache
def read_number(text: str) -> tuple[int, IntType] | None:
    if text.startswith("'"):
        codes = string_bytes(text)[-4:]
        return int.from_bytes(codes, "big", signed=len(codes) in (1, 4)), INT
    digits = text.rstrip("uUlL")
    suffix = text[len(digits) :].lower()
    value = int(digits, 8) if digits.startswith("0") and digits.isdigit() else int(digits, 0)
    for ctype in (INT, UNSIGNED, LONG, UNSIGNED_LONG):
        allowed = (
            "u" not in suffix if ctype.signed else "u" in suffix or digits[0] == "0" or ctype.width == 64
        )
        if allowed and ("l" not in suffix or ctype.width == 64) and value <= ctype.facts.hi:
            return value, ctype
    return None
