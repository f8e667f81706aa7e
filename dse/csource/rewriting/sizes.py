"""Gives each variable-length array and each allocation the largest size that it can have."""

from __future__ import annotations

import math
from collections.abc import Iterator

from dse.csource import syntax
from dse.csource.ctypes import VARIABLE_ROWS
from dse.csource.editing.editor import Editor
from dse.csource.reader.libclang import Kind, clang, evaluated
from dse.csource.reader.types import is_variable_array
from dse.csource.rewriting.contexts import bound_of
from dse.csource.rewriting.spelling import Refuse, zero_of
from dse.csource.rewriting.values import Findings
from dse.csource.summaries import STEPS, summary_of
from dse.csource.syntax import Ast, descendants

_MAX_SIZE = 1 << 22


def exact_sizes(editor: Editor, function: Ast, site: Ast) -> Iterator[Ast]:
    """The program would notice any being larger, but the first of an array that it does not measure."""
    if isinstance(site, syntax.Declaration):
        cursor = editor.cursor(site)
        is_measured = any(
            isinstance(node, syntax.Unsupported)
            and node.reason == VARIABLE_ROWS.reason
            and editor.has_text(node)
            and site.name in editor.file(node).words(editor.cursor(node))
            for node in descendants(function)
        )
        is_array = cursor.kind == Kind.VARIABLE and is_variable_array(clang.getCursorType(cursor))
        yield from site.sizes[is_array and not is_measured :]


def _only_computes(editor: Editor, tree: Ast, callers: tuple[str, ...] = ()) -> bool:
    """Whether it can be left out."""
    for node in descendants(tree):
        if isinstance(node, syntax.Call):
            callee = editor.functions.get(node.name)
            if (
                not callee
                or node.name in callers
                or not _only_computes(editor, callee, (*callers, node.name))
            ):
                return False
        elif isinstance(node, syntax.Assignment) or getattr(node, "op", None) in STEPS:
            target = next(iter(node))
            variable = editor.declaration_of(target) if isinstance(target, syntax.Name) else None
            if not callers or variable is None or variable.is_static:
                return False
    return not any(isinstance(node, syntax.Unsupported) for node in descendants(tree))


def fix_size(editor: Editor, function: Ast, site: Ast, findings: Findings, refuse: Refuse) -> None:
    is_array = isinstance(site, syntax.Declaration)
    if not is_array and site not in findings.reached:
        editor.replace(site, zero_of(clang.getCursorType(editor.cursor(site))))
        return
    sizes, exact = site.sizes if is_array else site.arguments, list(exact_sizes(editor, function, site))
    bounds = [bound_of(findings, each) for each in sizes]
    lengths, reason = [max(each.hi, 1) if each else 1 for each in bounds], ""
    what = f"the size of '{site.name}'" if is_array else f"the size of this {site.name}"
    if math.prod(lengths) > _MAX_SIZE:
        reason = f"{what} has no bound at compile time, or is over {_MAX_SIZE:,}. Use a fixed size."
    elif is_array and (empty := [each.hi for each in bounds if each and each.hi < 1]):
        reason = f"an array's size must be at least 1, not {empty[0]}"
    elif any(
        bound and not bound.is_exact and each in exact for each, bound in zip(sizes, bounds, strict=True)
    ):
        reason = f"{what} must be a constant in each call, since sizeof or its rows depend on it"
    elif any(bound and not _only_computes(editor, each) for each, bound in zip(sizes, bounds, strict=True)):
        reason = f"{what} changes something as it is computed. Compute it in a statement of its own."
    if reason:
        refuse(site, reason)
    for size, length in zip(sizes, lengths, strict=True):
        is_constant = evaluated(editor.cursor(size)) == length and not (
            is_array and (summary_of(size).names or summary_of(size).calls)
        )
        if reason or not is_constant:
            editor.replace(size, str(1 if reason else length))
