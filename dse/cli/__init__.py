"""The `pqc-dse` command.

A command is a module of this package with a function `command`, and a line in `COMMANDS`. Its docstring
is the help text, and its `EXAMPLES` close the help. It imports what does the work inside the function,
so that `--help` starts at once, and it fails by raising a `dse.errors` error. It gets each `Path` with `~`
expanded.
"""

from __future__ import annotations

import functools
import importlib
import io
import os
import signal
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FrameType
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from dse.errors import DseError, InputError
from dse.reading.text import with_home

COMMANDS: tuple[str, ...] = (
    # One line each, in the order of `pqc-dse --help`.
    "init",
    "import",
    "sweep",
    "front",
    "run",
    "profile",
    "offload",
    "verify",
    "export",
    "reproduce",
    "thesis",
    "report",
    "switches",
    "diff",
    "lint",
    "hls",
    "parse",
    "doctor",
    "cache",
)

_INTERRUPTED = 130


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"pqc-dse {version('pqc-dse')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Explore the design space of post-quantum cryptography in high-level synthesis.

    Exit status: 0 done, 1 the work failed, 2 bad input, 130 interrupted.
    """


def _epilog(examples: Sequence[str]) -> str:
    # A paragraph that opens with \b is not re-wrapped.
    return "\b\nExamples:\n" + "\n".join(f"  {example}" for example in examples)


def _expanded(value: object) -> object:
    if isinstance(value, list):
        return list(map(_expanded, value))
    return with_home(value) if isinstance(value, Path) else value


def _expanding_paths(command: Callable[..., None]) -> Callable[..., None]:
    """A shell leaves the `~` of `--out=~/x` as it is."""

    @functools.wraps(command)
    def run(**given: object) -> None:
        command(**{name: _expanded(value) for name, value in given.items()})

    return run


class _Command(TyperCommand):
    """Refuses an option of one value that is repeated, where Click would keep the last and say nothing."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, count in Counter(given).items():
            is_single = not (option.multiple or getattr(option, "is_flag", False))
            if count > 1 and is_single and not ctx.resilient_parsing:
                raise InputError(
                    f"{option.opts[0]} is given {count} times, but '{self.name}' takes one. "
                    "Give it once, and repeat the command for another value."
                )
        return super().parse_args(ctx, args)


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="pqc-dse",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(epilog=_epilog(["pqc-dse sweep ntru", "pqc-dse run ntru --operation enc --variant paper"]))(
        _root
    )
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        app.command(name, cls=_Command, epilog=_epilog(module.EXAMPLES))(_expanding_paths(module.command))
    return app


def _interrupt(_signal: int, _frame: FrameType | None) -> None:
    raise KeyboardInterrupt


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    # A batch system's SIGTERM must stop the tools as Ctrl-C does.
    signal.signal(signal.SIGTERM, _interrupt)
    # The sampler's matrices are tiny, and idle BLAS threads spin on the workers' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Users' text may not fit the locale's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app()(args=arguments, prog_name="pqc-dse")
    except DseError as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes) else ""
        typer.echo(f"error: {where}{error.strerror or error}", err=True)
        sys.exit(DseError.exit_status)
