from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

EXAMPLES = (
    "pqc-dse import ml-kem-768/clean common/fips202.c -I common --out designs/mine",
    "pqc-dse import falcon-512/clean common/fips202.c -I common --operation verify --out designs/falcon",
    "pqc-dse import filter.c --top filter --size in=256 --size out=256 --explain filter.c:12 --out filter",
)


def _repeatable(flag: str, metavar: str, text: str) -> typer.models.OptionInfo:
    return typer.Option(flag, metavar=metavar, help=f"{text} Repeatable.")  # type: ignore[no-any-return]


def command(
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE...", help="C files, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The design's folder.", show_default=False)],
    include_folders: Annotated[list[Path] | None, _repeatable("-I", "DIR", "A folder of headers.")] = None,
    defines: Annotated[list[str] | None, _repeatable("-D", "NAME[=VALUE]", "Define a macro.")] = None,
    tops: Annotated[
        list[str] | None, _repeatable("--top", "NAME", "A function to import, where there is no NIST api.h.")
    ] = None,
    sizes: Annotated[
        list[str] | None, _repeatable("--size", "ARGUMENT=N", "The elements behind a pointer argument.")
    ] = None,
    ranges: Annotated[
        list[str] | None, _repeatable("--range", "ARGUMENT=LOW:HIGH", "The values that an argument may hold.")
    ] = None,
    operations: Annotated[
        list[str] | None, _repeatable("--operation", "OP", "Import only this operation.")
    ] = None,
    explain: Annotated[
        list[str] | None,
        _repeatable(
            "--explain", "WHERE", "Say what the loops of a function, a file or FILE:LINE were offered."
        ),
    ] = None,
) -> None:
    """Make a design with switches from a scheme's C.

    Your files are only read. They give the answers that every variant is held to.
    """
    from dse.cli.printing.importing import print_findings, print_loops
    from dse.importing.importer import import_design
    from dse.importing.request import request
    from dse.present.consoles import console, notify

    given = request(
        sources,
        out,
        include_folders or (),
        defines or (),
        tops or (),
        sizes or (),
        ranges or (),
        operations or (),
    )
    found = import_design(given, lambda step: notify(f"{step} ..."))
    print_findings(console(), found, out)
    for where in explain or ():
        print_loops(console(), found.loops_at(where))
