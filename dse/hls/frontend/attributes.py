"""Takes GNU attributes and `#pragma pack` out of preprocessed C, since pycparser reads neither.

What they say of a struct's layout stays behind as members with the names below, or as `_Alignas`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from dse.hls.errors import CompileError
from dse.hls.frontend.pieces import QUOTED, location_in

PACK, PACKED, ALIGNED = "$pack", "$packed", "$aligned"
"""Each is an array, whose length is its value."""
_LARGEST_ALIGNMENT = "16"
_HARMLESS = re.compile(
    "access|alloc_(size|align)|always_inline|annotate|artificial|assume_aligned|cold|const|deprecated|error"
    "|externally_visible|fallthrough|flatten|format|gnu_inline|hot|leaf|malloc|may_alias|minsize|no_\\w+"
    "|no(clone|common|debug|inline|ipa|nnull|nstring|return|throw)|optimize|optnone|pure|retain"
    "|returns_nonnull|section|target|uninitialized|unused|used|visibility|warn_unused_result|warning|weak"
)
_REMEDIES = {
    "mode": "Use stdint.h's types.",
    "vector_size": "Use an array.",
    "cleanup": "Call the function where the scope ends.",
}
_ATTRIBUTE = r"__attribute_begin(?P<list>.*?)__attribute_end"
_TOKEN = re.compile(rf"^[ \t]*#[^\n]*|{_ATTRIBUTE}|{QUOTED}|[\w$]+|\S", re.DOTALL | re.MULTILINE)
_PACK_PRAGMA = re.compile(r"#\s*pragma\s+pack\b(.*)")


def as_written(text: str) -> str:
    return text.replace("__attribute_begin", "__attribute__(").replace("__attribute_end", ")")


def without_attributes(text: str) -> str:
    if "__attribute_begin" not in text and not _PACK_PRAGMA.search(text):
        return text
    return _Reader(text).rewritten()


def _attributes(listed: str) -> Iterator[tuple[str, str]]:
    """The name and the arguments of each of `(a, b(c, d))`."""
    depth = start = 0
    for token in _TOKEN.finditer(listed):
        ends_one = depth == 1 and token[0] in ",)"
        if ends_one and (found := re.match(r"\s*(\w+)(.*)", listed[start : token.start()], re.DOTALL)):
            yield found[1].strip("_"), " ".join(found[2].split())
        if ends_one or not depth:
            start = token.end()
        depth += (token[0] == "(") - (token[0] == ")")


@dataclass
class _Layout:
    """A `packed` or an `aligned`."""

    at: int
    alignment: str | None


@dataclass
class _Braces:
    """With the declaration that is being read in them."""

    keyword: str = ""
    """`struct` or `enum`, if they hold its members."""
    own: list[_Layout] = field(default_factory=list)
    end: int = 0
    start: int | None = None
    words: list[str] = field(default_factory=list)
    """Those outside any brackets."""
    brackets: int = 0
    pending: list[_Layout] = field(default_factory=list)


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._edits: list[tuple[int, int, str]] = []
        self._packs = [""]
        self._open = [_Braces()]

    def rewritten(self) -> str:
        recent = ["", ""]
        tagged: list[_Layout] = []
        closed: _Braces | None = None
        for token in _TOKEN.finditer(self._text):
            word = token[0]
            if word.lstrip().startswith("#"):
                self._directive(token)
            elif token["list"] is None:
                closed = self._advance(word, token.start(), recent, tagged)
                tagged = tagged if recent[1] in ("struct", "enum") and word != "{" else []
                recent = [recent[1], word]
            elif closed and closed.keyword:
                self._lay_out(closed, self._take(token))
            else:
                (tagged if recent[1] in ("struct", "enum") else self._open[-1].pending).extend(
                    self._take(token)
                )
        parts, position = [], 0
        for start, end, replacement in sorted(self._edits):
            parts += [self._text[position:start], replacement]
            position = end
        return "".join(parts) + self._text[position:]

    def _refusal(self, at: int, reason: str) -> CompileError:
        return CompileError(location_in(self._text, at), reason)

    def _insert(self, at: int, text: str) -> None:
        self._edits.append((at, at, text))

    def _take(self, token: re.Match[str]) -> list[_Layout]:
        self._edits.append((*token.span(), "\n" * token[0].count("\n")))
        found = []
        for name, arguments in _attributes(token["list"]):
            if name in ("packed", "aligned"):
                alignment = (arguments or _LARGEST_ALIGNMENT) if name == "aligned" else None
                found.append(_Layout(token.start(), alignment))
            elif not _HARMLESS.fullmatch(name):
                remedy = _REMEDIES.get(name, "Leave it out where __SYNTHESIS__ is defined.")
                raise self._refusal(token.start(), f"attribute {name} is not supported. {remedy}")
        return found

    def _directive(self, token: re.Match[str]) -> None:
        if not (pragma := _PACK_PRAGMA.search(token[0])):
            return
        form = re.fullmatch(r"\((?:(pop)|(push)|(push,)?(1|2|4|8|16)|)\)", "".join(pragma[1].split()))
        if not form or any(braces.keyword for braces in self._open):
            raise self._refusal(
                token.start(),
                "this pragma pack is not supported. Write (n), (), (push), (push, n) or (pop), "
                "with a number for n, outside any struct.",
            )
        self._edits.append((*token.span(), ""))
        if form[1]:
            self._packs = self._packs[:-1] or self._packs
        elif form[2] or form[3]:
            self._packs.append(form[4] or self._packs[-1])
        else:
            self._packs[-1] = form[4] or ""

    def _advance(self, word: str, at: int, recent: list[str], tagged: list[_Layout]) -> _Braces | None:
        """Gives the braces that the word closes."""
        braces = self._open[-1]
        braces.start = at if braces.start is None else braces.start
        braces.brackets += (word in "([") - (word in ")]")
        if word == "{":
            keyword = next((each for each in recent if each in ("struct", "enum")), "")
            self._open.append(_Braces(keyword, tagged))
        elif word == "}" and len(self._open) > 1:
            self._open.pop().end = at
            if braces.keyword == "struct" and self._packs[-1]:
                self._insert(at, f" char {PACK}[{self._packs[-1]}]; ")
            self._lay_out(braces, braces.own)
            if not braces.keyword:
                self._open[-1].pending = []  # They were a function's or an object's.
            return braces
        elif word == ";":
            self._end_declaration(braces)
        elif not braces.brackets:
            braces.words.append(word)
        return None

    def _lay_out(self, braces: _Braces, layouts: list[_Layout]) -> None:
        for layout in layouts:
            if braces.keyword == "enum":
                raise self._refusal(
                    layout.at, "a packed or aligned enumeration is not supported. Use stdint.h's types."
                )
            name = ALIGNED if layout.alignment else PACKED
            self._insert(braces.end, f" char {name}[{layout.alignment or 1}]; ")

    def _end_declaration(self, braces: _Braces) -> None:
        """Where an object of its own lies changes nothing that a program can see."""
        for layout in braces.pending:
            if braces.keyword == "struct" and not layout.alignment:
                raise self._refusal(layout.at, "a packed member is not supported. Pack the whole struct.")
            if braces.keyword == "struct" and "," in braces.words:
                raise self._refusal(layout.at, "an aligned member needs a declaration of its own")
            if braces.keyword == "struct":
                self._insert(braces.start or 0, f" _Alignas({layout.alignment}) ")
            elif layout.alignment and "typedef" in braces.words:
                raise self._refusal(
                    layout.at,
                    "an aligned typedef is not supported. "
                    "Put the attribute on the object, or just after the struct's closing brace.",
                )
        braces.start, braces.words, braces.pending = None, [], []
