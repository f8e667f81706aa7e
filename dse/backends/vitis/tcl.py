"""Writes values into Tcl so that they stay text."""

from __future__ import annotations

import re

GO_TO_SCRIPT = "cd [file dirname [file normalize [info script]]]"


def word(text: str) -> str:
    """One Tcl word whose value is `text`. It is ASCII, whatever the system's encoding."""
    if re.fullmatch(r"[A-Za-z0-9_./+%-]+", text):
        return text
    escaped = re.sub(r'[\\"$\[\]{}]', r"\\\g<0>", text)
    return '"' + re.sub(r"[^ -~]", _unicode_escape, escaped) + '"'


def _unicode_escape(character: re.Match[str]) -> str:
    units = character[0].encode("utf-16-be", errors="surrogatepass").hex()
    return "".join(f"\\u{units[start : start + 4]}" for start in range(0, len(units), 4))


def file_list(path: str) -> str:
    """For a command that takes a list of files, where a space would part one name into two."""
    return path if word(path) == path else f"[list {word(path)}]"


def period(clock_ns: float) -> str:
    return f"{clock_ns:.3f}".rstrip("0").rstrip(".")
