"""The values and types of C's numbers and strings."""

from __future__ import annotations

import re
from functools import cache

from dse.csource.ctypes import INT, LONG, UNSIGNED, UNSIGNED_LONG, IntType

_ESCAPE = re.compile(rb"\\(?:x([0-9a-fA-F]+)|([0-7]{1,3})|(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|(.))")
_LETTER_ESCAPES = bytes.maketrans(b"abeEfnrtv", b"\a\b\x1b\x1b\f\n\r\t\v")


def string_bytes(literal: str) -> bytes:
    def unescaped(escape: re.Match[bytes]) -> bytes:
        hexadecimal, octal, universal, letter = escape.groups()
        if universal:
            return chr(min(int(universal[1:], 16), 0x10FFFF)).encode(errors="replace")
        if letter:
            return letter.translate(_LETTER_ESCAPES)
        return bytes([(int(hexadecimal, 16) if hexadecimal else int(octal, 8)) & 0xFF])

    return _ESCAPE.sub(unescaped, literal[literal.index(literal[-1]) + 1 : -1].encode())


@cache
def read_number(text: str) -> tuple[int, IntType] | None:
    digits = text.rstrip("uUlL")
    if not re.fullmatch(r"0[xXbB][0-9a-fA-F]+|\d+", digits):
        return None
    suffix = text[len(digits) :].lower()
    value = int(digits, 8) if digits.startswith("0") and digits.isdigit() else int(digits, 0)
    for ctype in (INT, UNSIGNED, LONG, UNSIGNED_LONG):
        allowed = (
            "u" not in suffix if ctype.signed else "u" in suffix or digits[0] == "0" or ctype.width == 64
        )
        if allowed and ("l" not in suffix or ctype.width == 64) and value <= ctype.hi:
            return value, ctype
    return None
