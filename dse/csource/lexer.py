"""The tokens of C and C++: what is code, and what is a comment, a literal or a directive."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\n|[^\n])*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]*|[^'\\\n])'""", re.DOTALL
)
DIRECTIVE = re.compile(r"(?m)^[ \t]*#(?:.*\\\n)*.*$")
_HLS_PRAGMA = re.compile(r"(?im)^[ \t]*#[ \t]*pragma[ \t]+HLS\b(?:.*\\\n)*.*$")
_COMMENT = r"//(?:\\\n|[^\n])*|/\*.*?\*/"
_DIRECTIVE = rf"#(?:[^\n/'\"\\]+|{COMMENT_OR_LITERAL.pattern}|\\\n|[^\n])*"
_TOKEN = re.compile(
    rf"""({_COMMENT}|\\\n)|{_DIRECTIVE}|(?:u8|[uUL])?(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+')"""
    r"|\.?\d(?:[eEpP][-+]|[\w.]|'(?=\w))*|[\w$]+|\.\.\.|<<=?|>>=?|->|::|\+\+|--|&&|\|\||[-+*/%&|^<>=!]=|\S",
    re.DOTALL,
)
_DIRECTIVE_OR_OTHER = re.compile(rf"{COMMENT_OR_LITERAL.pattern}|({_DIRECTIVE})", re.DOTALL)
_LOGICAL_LINE = re.compile(rf"(?:[^\n/'\"\\]+|{COMMENT_OR_LITERAL.pattern}|\\\n|[^\n])*\n?", re.DOTALL)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def as_utf8(content: bytes) -> bytes:
    """A C compiler passes on a literal's bytes as they are, so those that are not UTF-8 become escapes."""

    def respelt(found: re.Match[str]) -> str:
        def spelling(stray: re.Match[str]) -> str:
            byte = stray[0].encode(errors="surrogateescape")
            return byte.decode("cp1252", "replace") if found[0][0] == "/" else f"\\{byte[0]:o}"

        return _STRAY_BYTE.sub(spelling, found[0])

    text = content.decode(errors="surrogateescape")
    if b"\0" in content or not _STRAY_BYTE.search(text):  # The first is UTF-16 or UTF-32.
        return content
    return COMMENT_OR_LITERAL.sub(respelt, text).encode(errors="replace")


def tokens(text: str) -> Iterator[re.Match[str]]:
    """Without the comments. A directive is one token."""
    return (each for each in _TOKEN.finditer(text) if not each[1])


def directives(text: str) -> Iterator[re.Match[str]]:
    """Each from its `#` to the end of its last line."""
    return (each for each in _DIRECTIVE_OR_OTHER.finditer(text) if each[1])


def logical_lines(text: str) -> list[str]:
    """A comment or a backslash carries one over a line's end. Each keeps its own end."""
    return _LOGICAL_LINE.findall(text)


def closing(words: Sequence[str], opening: int) -> int | None:
    """The position of the bracket that closes the one at `opening`."""
    depth, opener = 0, words[opening]
    for at in range(opening, len(words)):
        depth += (words[at] == opener) - (words[at] == _CLOSERS[opener])
        if not depth:
            return at
    return None


def comment_above(text: str, offset: int) -> int:
    """Where the comments start that stand directly before the token at `offset`, on lines of their own."""
    comments = [each for each in _DIRECTIVE_OR_OTHER.finditer(text, 0, offset) if each[0][0] == "/"]
    for comment in reversed(comments):
        gap, lead = (
            text[comment.end() : offset],
            text[text.rfind("\n", 0, comment.start()) + 1 : comment.start()],
        )
        if gap.strip() or gap.count("\n") > 1 or lead.strip():
            break
        offset = comment.start()
    return offset


def masked(text: str) -> str:
    """`text` with comments and the insides of literals blanked, every character staying in its place."""

    def blank(match: re.Match[str]) -> str:
        spaces = "\n".join(" " * len(line) for line in match[0].split("\n"))
        return spaces if match[0][0] == "/" else f'"{spaces[1:-1]}"'

    return COMMENT_OR_LITERAL.sub(blank, text)


def without_comments(text: str) -> str:
    """The lines of code, with no comments, indentation or empty lines."""
    bare = COMMENT_OR_LITERAL.sub(lambda match: " " if match[0][0] == "/" else match[0], text)
    return "\n".join(filter(None, map(str.strip, bare.split("\n"))))


def behaviour(text: str) -> str:
    """All of `text` that matters to a C compiler: two files with the same behaviour compute the same."""
    return "\n".join(filter(None, _HLS_PRAGMA.sub("", without_comments(text)).split("\n")))
