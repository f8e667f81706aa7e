"""What `import` found and offered."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from dse.importing.findings import Findings, LoopFindings
from dse.importing.offers import short
from dse.present.consoles import print_table


def print_findings(out: Console, found: Findings, folder: Path) -> None:
    for name, operation in found.operations.items():
        out.print(
            f"{name}: {operation.cycles:,.0f} cycles and an area of {operation.area:,.0f} as written",
            style="bold",
        )
        count = len(operation.switches)
        rows = [
            [short(each.function), f"{each.cycles:.1%}", f"{each.area:.1%}", str(each.instances)]
            for each in operation.functions
        ]
        print_table(out, ["Function", "Cycles", "Area", "Instances"], rows, texts=1)
        out.print(f"{count} switch{'es' * (count != 1)}: {', '.join(operation.switches)}")
        if operation.has_secrets and not operation.leak:
            out.print("No secret decided its timing, so it is marked constant time.")
        out.print()
    out.print("The figures are the builtin backend's at stage hls, and a function's leave out its callees.")
    out.print(f"The answers come from {found.answers}.")
    if found.left_out:
        out.print(f"Not read, as they define main or randombytes: {', '.join(found.left_out)}")
    for warning in found.warnings:
        out.print(f"warning: {warning}")
    out.print("\nNext", style="bold")
    for command in ("switches", "sweep"):
        # A bare name may be taken for a bundled design's.
        out.print(f"  pqc-dse {command} {'./' * (folder.name == str(folder))}{shlex.quote(str(folder))}")


def print_loops(out: Console, loops: Sequence[LoopFindings]) -> None:
    for loop in loops:
        shares = ", ".join(f"{share:.1%} of {name}" for name, share in loop.shares.items())
        out.print(
            f"\n{loop.place}, in {short(loop.function)}: {shares or 'no cycles in the profile'}", style="bold"
        )
        out.print(f"  Switches: {', '.join(loop.switches) or 'none of its own'}")
        for reason in loop.reasons:
            out.print(f"  {reason[0].upper()}{reason[1:]}.")
