"""What the rewrites share: how one spells C, and how it refuses."""

from __future__ import annotations

import re
from collections.abc import Callable

from dse.csource.editing.editor import Editor
from dse.csource.reader.libclang import Type, TypeKind, clang, type_spelling
from dse.csource.syntax import Ast

Refuse = Callable[[Ast, str], None]
"""Takes a node or a location, and the reason. The rewrite goes on, so that one run finds them all."""


def declarator(type_name: str, name: str) -> str:
    """`name` may have stars before it and sizes after."""
    found = re.search(r"\)|\[|$", type_name)
    assert found
    before, after = type_name[: found.start()].rstrip(), type_name[found.start() :]
    return before + " " * (not before.endswith("*")) + name + after


def zero_of(type_: Type) -> str:
    """Stands in for a call that is never made."""
    type_ = clang.getCanonicalType(type_)
    if type_.kind == TypeKind.RECORD:
        return f"({type_spelling(type_)}){{0}}"
    return f"(({type_spelling(type_)})0)"


def above(editor: Editor, function: Ast, text: str) -> None:
    editor.insert(editor.with_comment(function), text)
