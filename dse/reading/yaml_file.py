"""A strict YAML reader. Scalars stay text until their reader says what they are, and each knows its line."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import yaml

from dse.errors import InputError
from dse.reading import spelling
from dse.reading.text import read_text

MAX_DEPTH = 32
MAX_VALUES = 100_000
FORMAT = 1
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels."
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class Node:
    value: str | list[Node] | dict[str, Node] | None
    where: str
    """`file:line`; for an entry of a mapping, the line of its key."""
    glued: bool = False
    """Digits that follow digits and a comma, with no space, within brackets: the second 3 of `[3,3]`."""
    size: int = 1
    """The values within it, aliases expanded."""
    height: int = 0

    def error(self, message: str) -> InputError:
        return spelling.problem(self.where, message)

    def text(self) -> str:
        if isinstance(self.value, list) and len(self.value) == 1:
            return self.value[0].text()
        if not isinstance(self.value, str):
            raise self.error(f"expected one value, but found {self._shape()}.")
        return self.value.strip()

    def truth(self) -> bool:
        return spelling.parse_truth(self.text(), self.where)

    def integer(self, minimum: int | None = None) -> int:
        value = spelling.parse_integer(self.text(), self.where)
        if minimum is not None and value < minimum:
            raise self.error(f"expected at least {minimum}, but found {value}.")
        return value

    def choice(self, kind: str, names: Iterable[str]) -> str:
        return spelling.match_name(kind, self.text(), names, self.where)

    def items(self) -> list[Node]:
        """A list's items. One value counts as a list of one."""
        if self.value is None:
            return []
        return self.value if isinstance(self.value, list) else [self]

    def words(self) -> list[Node]:
        """A list of names or numbers, which may also be written `a, b` with no brackets."""
        if isinstance(self.value, str):
            parts = re.split(r"(?<!\d),|,(?!\d)", self.value)
            return [replace(self, value=part) for part in parts if part.strip()]
        return self.items()

    def entries(self) -> dict[str, Node]:
        if self.value is None:
            return {}
        if not isinstance(self.value, dict):
            raise self.error(
                f"expected 'name: value' entries (with a space after the colon), but found {self._shape()}."
            )
        return self.value

    def matched(self, match: Callable[[str, str], str]) -> dict[str, Node]:
        """The entries under the names that `match(key, where)` gives their keys."""
        found: dict[str, Node] = {}
        for key, node in self.entries().items():
            name = match(key, node.where)
            if name in found:
                raise node.error(f"'{name}' is given twice; the first is at {found[name].where}. Keep one.")
            found[name] = node
        return found

    def named(self, kind: str, names: Iterable[str]) -> dict[str, Node]:
        allowed = list(names)
        return self.matched(lambda key, where: spelling.match_name(kind, key, allowed, where))

    def fields(self, *optional: str, required: Iterable[str] = ()) -> dict[str, Node]:
        """The entries of a mapping with fixed keys. An empty entry counts as absent."""
        found = self.named("key", [*required, *optional])
        found = {name: node for name, node in found.items() if node.value is not None}
        for name in required:
            if name not in found:
                raise self.error(f"the key '{name}' is missing. Add it.")
        return found

    def _shape(self) -> str:
        if isinstance(self.value, str):
            return f"'{self.value[:60]}'"
        return "nothing" if self.value is None else "a list" if isinstance(self.value, list) else "a mapping"


NOTHING = Node(None, "")


class _Composer:
    def __init__(self, text: str, name: str) -> None:
        self._events: Iterator[yaml.Event] = yaml.parse(text, Loader=_LOADER)
        self._lines = text.split("\n")
        self._name = name
        self._anchors: dict[str, Node] = {}

    def document(self) -> Node:
        roots = [
            self._node(next(self._events), 0)
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        roots = [root for root in roots if root.value is not None]
        if len(roots) > 1:
            raise roots[1].error("a second YAML document starts here. Remove the '---' above it.")
        return roots[0] if roots else Node(None, f"{self._name}:1")

    def _node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent) and event.start_mark is not None
        where = f"{self._name}:{event.start_mark.line + 1}"
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise spelling.problem(where, f"the alias *{event.anchor} has no finished anchor before it.")
            return self._anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, where)
        else:
            node = self._collection(event, where, depth)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _scalar(self, event: yaml.ScalarEvent, where: str) -> Node:
        if event.tag not in (None, "!") and not re.fullmatch(
            r".*:(str|int|float|bool|null)", event.tag or ""
        ):
            raise spelling.problem(where, f"the tag '{event.tag}' is not supported. Remove it.")
        if event.style:
            return Node(event.value, where)
        assert event.start_mark is not None
        line, column = event.start_mark.line, event.start_mark.column
        before = self._lines[line][max(0, column - 24) : column] if line < len(self._lines) else ""
        glued = event.value[:1].isdigit() and bool(re.search(r"(?<![\w.])\d+,$", before))
        return Node(None if event.value.lower() in ("", "~", "null") else event.value, where, glued)

    def _collection(self, start: yaml.Event, where: str, depth: int) -> Node:
        if depth >= MAX_DEPTH:
            raise spelling.problem(where, _TOO_DEEP)
        children, size = [], 1
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
            size += children[-1].size
            if size > MAX_VALUES:
                raise spelling.problem(where, f"over the limit of {MAX_VALUES:,} values, aliases expanded.")
        height = 1 + max((child.height for child in children), default=0)
        if height > MAX_DEPTH:
            raise spelling.problem(where, _TOO_DEEP)
        is_list = isinstance(start, yaml.SequenceStartEvent)
        # `[1,2,4]` is a list. `{lut: 60,000}`, `[1,024]` and `[3,3, 4,5]` were meant otherwise.
        if not is_list or not all(child.glued for child in children[1:]):
            refuse_split_numbers(children)
        for pair in pairwise(children):
            if pair[1].glued and re.match(r"0\d", pair[1].text()):
                refuse_split_numbers(pair)
        return Node(children if is_list else _mapping(children), where, size=size, height=height)


def refuse_split_numbers(nodes: Iterable[Node]) -> None:
    """Refuse neighbours that could be the two halves of one number written with a comma."""
    for first, second in pairwise(nodes):
        if second.glued and isinstance(first.value, str) and first.value.isdigit():
            raise second.error(
                f"'{first.value},{second.value}' is ambiguous within brackets, where a comma separates "
                "values. Write one number with no comma (3.3, 60000), or put a space after the comma."
            )


def _mapping(children: list[Node]) -> dict[str, Node]:
    inherited: dict[str, tuple[str, Node]] = {}
    own: dict[str, tuple[str, Node]] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        name = key.text()
        if name == "<<":
            for base in reversed(value.items()):
                inherited.update({text.lower(): (text, node) for text, node in base.entries().items()})
        elif name.lower() in own:
            first = own[name.lower()][1].where
            raise key.error(f"duplicate key '{name}'; the first is at {first}. Keep one.")
        else:
            own[name.lower()] = name, replace(value, where=key.where)
    return dict({**inherited, **own}.values())


def parse_yaml(text: str, name: str) -> Node:
    text = re.sub("[\u00a0\u202f]", " ", text).replace("\u200b", "")
    # A word processor's quotes, where they enclose a whole value.
    text = re.sub(
        r"(?m)([:,\[-] *)[\u201c\u2018]([^\"\n]{0,200}?)[\u201d\u2019](?= *(?:$|[,\]}#]))", r'\1"\2"', text
    )
    text = re.sub(r"(?m)^[ \t]+$", "", text)
    if tab := re.search(r"(?m)^ *\t[ \t]*[^#\s]", text):
        line = text.count("\n", 0, tab.start()) + 1
        raise InputError(f"{name}:{line}: a tab is used as indentation, which YAML forbids. Use spaces.")
    try:
        return _Composer(text, name).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in str(error.problem):  # The scanner looks ahead, and has a limit of its own.
            raise InputError(f"{name}:{line}: {_TOO_DEEP}") from error
        begun = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        raise InputError(
            f"{name}:{line}: broken YAML: {error.problem}{begun}. Check the indentation, quotes and brackets."
        ) from error
    except yaml.YAMLError as error:
        control = re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]", text)
        line = text.count("\n", 0, control.start() if control else 0) + 1
        raise InputError(f"{name}:{line}: broken YAML: it holds a control character. Remove it.") from error


def read_fields(path: Path, *optional: str, required: Iterable[str] = ()) -> dict[str, Node]:
    """The top-level entries of a file in one of our formats, once its `format` has been checked."""
    root = parse_yaml(read_text(path), str(path))
    for key, node in root.entries().items():
        if key.lower() == "format" and node.integer() != FORMAT:
            raise node.error(
                f"this version of pqc-dse reads format {FORMAT}, not {node.text()}. Upgrade pqc-dse."
            )
    return root.fields("format", *optional, required=required)
