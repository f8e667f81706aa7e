"""How two variants differ."""

from __future__ import annotations

import difflib

from dse.designs.space import Variant
from dse.designs.switches import value_text
from dse.kernel import Kernel


def source_diff(before: Kernel, after: Kernel, before_name: str, after_name: str) -> str:
    """A unified diff, with each side's files in a folder of its name."""
    return "".join(
        line
        for name, text in after.sources.items()
        for line in difflib.unified_diff(
            before.sources.get(name, "").splitlines(keepends=True),
            text.splitlines(keepends=True),
            f"{before_name}/{name}",
            f"{after_name}/{name}",
        )
    )


def switch_changes(before: Variant, after: Variant) -> list[str]:
    """`name: old -> new` for each switch, but for those that only go between idle and their default."""

    def text(variant: Variant, name: str) -> str:
        return value_text(variant.applied[name]) if name in variant.applied else "(idle)"

    names = dict.fromkeys([*after.changed, *before.changed])
    return [
        f"{name}: {text(before, name)} -> {text(after, name)}"
        for name in names
        if text(before, name) != text(after, name)
    ]
