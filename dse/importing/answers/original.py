"""Builds the user's untouched files for this machine, and runs their operations."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from dse.errors import InputError
from dse.importing.reading.interface import COINS, Operation, with_tops
from dse.importing.reading.joining import free_name
from dse.importing.reading.preprocessing import first_error
from dse.importing.reading.sources import RANDOMBYTES, Sources
from dse.kernel import Argument, Case, Kernel
from dse.system.compilers import c_compiler
from dse.system.files import scratch
from dse.system.process import Finished, run_tool
from dse.verify.bench import bench_source, run_bench
from dse.verify.native import available_sanitizers
from dse.verify.oracles.recorded import Recorded

MOST_COINS = 1 << 16
_BUILD_TIMEOUT_S = 600
_CASE_TIMEOUT_S = 60
_MISSING = re.compile(r"undefined (?:reference to|symbol:) [`']?(\w+)")
_TAPE = Argument("pqc_dse_tape", "uint8_t", MOST_COINS, "in")
_GENERATOR = """
#include <stdint.h>
#include <stdio.h>
extern const uint8_t *pqc_dse_coins;
extern size_t pqc_dse_drawn;
int {name}(uint8_t *out, size_t count)
{{
    printf("pqc-dse draws %zu\\n", count);
    for (size_t at = 0; at < count; at++) out[at] = pqc_dse_coins[pqc_dse_drawn++ % {most}];
    return 0;
}}
"""
_CALLER = """
#include <stdint.h>
#include <stdio.h>
const uint8_t *pqc_dse_coins;
size_t pqc_dse_drawn;
{inner};
{outer}
{{
    printf("pqc-dse starts\\n");
    pqc_dse_coins = pqc_dse_tape, pqc_dse_drawn = 0;
    {call};
}}
"""


class Crash(InputError):
    """The user's code did not get through a case."""


class Answer(NamedTuple):
    case: Case
    draws: tuple[int, ...]
    """The size of each call of randombytes."""


def coins_name(operation: Operation) -> str:
    return free_name(COINS, {each.name for each in operation.arguments})


def with_coins(operation: Operation, count: int) -> Operation:
    coins = Argument(coins_name(operation), "uint8_t", count, "in")
    return (
        replace(operation, arguments=(*operation.arguments, coins), coins=coins.name) if count else operation
    )


def uneven_draws(operation: Operation) -> str:
    return (
        f"'{operation.function}' draws an amount from randombytes that varies or is over "
        f"{MOST_COINS:,} bytes, which no argument can hold. Draw one seed, and expand that."
    )


@dataclass
class Answered:
    operations: list[Operation] = field(default_factory=list)
    """With their coins, their secrets and the directions of their arguments."""
    cases: dict[str, Recorded] = field(default_factory=dict)
    source: str = ""
    """Where the answers come from, in words."""
    refused: dict[str, str] = field(default_factory=dict)
    """By operation, why it cannot be a core."""


class Original:
    def __init__(self, folder: Path, objects: Sequence[str], flags: Sequence[str]) -> None:
        self._folder, self._objects, self._flags = folder, objects, flags

    def _bench(self, operation: Operation) -> tuple[Path, Kernel]:
        arguments = (*operation.arguments, _TAPE)
        kernel = Kernel("pqc_dse_run", {}, arguments, operation.return_type)
        executable = self._folder / f"run_{operation.name}"
        if not executable.exists():
            outer = replace(operation, arguments=arguments).definition.partition("\n")[0]
            call = f"{operation.entry}({', '.join(each.name for each in operation.arguments)})"
            caller = _CALLER.format(
                inner=operation.definition.partition("\n")[0],
                outer=outer.replace(operation.entry, kernel.top),
                call="return " * (operation.return_type != "void") + call,
            )
            (self._folder / "caller.c").write_text(caller, encoding="utf-8")
            (self._folder / "bench.c").write_text(bench_source(kernel), encoding="utf-8")
            self._link(executable.name)
        return executable, kernel

    def _link(self, name: str) -> None:
        """The linker tells what randombytes is called, once the user's macros have renamed it."""
        _compile([*self._flags, "-c", "caller.c", "bench.c"], self._folder)
        arguments = [
            *self._flags,
            "caller.o",
            "bench.o",
            *self._objects,
            "-Wl,--gc-sections",
            "-lm",
            "-o",
            name,
        ]
        missing = _MISSING.findall(_run_compiler(arguments, self._folder).output)
        generator = next((each for each in missing if each.endswith(RANDOMBYTES)), None)
        if generator:
            text = _GENERATOR.format(name=generator, most=MOST_COINS)
            (self._folder / "generator.c").write_text(text, encoding="utf-8")
        if not (self._folder / name).exists():
            _compile([*arguments, *(["generator.c"] if generator else [])], self._folder)

    def run(self, operation: Operation, questions: Mapping[str, Mapping[str, bytes]]) -> list[Answer]:
        """The inputs may hold coins, which are what randombytes then gives."""
        executable, kernel = self._bench(operation)
        coins = coins_name(operation)
        cases = [
            Case(name, {_TAPE.name if key == coins else key: value for key, value in inputs.items()}, {})
            for name, inputs in questions.items()
        ]
        run = run_bench(executable, kernel, cases, _CASE_TIMEOUT_S + 10 * len(cases))
        if run.failure:
            raise Crash(f"'{operation.function}', built for this machine, fails: {run.failure}")
        draws = [re.findall(r"pqc-dse draws (\d+)", each) for each in run.output.split("pqc-dse starts")[1:]]
        return [
            Answer(
                Case(name, inputs, outputs, None if operation.return_type == "void" else returned),
                tuple(map(int, drawn)),
            )
            for (name, inputs), outputs, returned, drawn in zip(
                questions.items(), run.outputs, run.returned, draws, strict=True
            )
        ]


def _run_compiler(arguments: Sequence[str], folder: Path) -> Finished:
    command = [c_compiler(), "-w", "-pipe", "-fsigned-char", *arguments]
    return run_tool(command, folder, timeout_s=_BUILD_TIMEOUT_S, environment={"LC_ALL": "C"})


def _compile(arguments: Sequence[str], folder: Path) -> None:
    done = _run_compiler(arguments, folder)
    if missing := sorted(set(_MISSING.findall(done.output))):
        raise InputError(
            f"no file defines {', '.join(missing[:8])}. Add the .c files that do to the command."
        )
    if twice := re.search(r"(?:multiple definition of|duplicate symbol:?) [`']?(\w+)", done.output):
        raise InputError(
            f"two files define '{twice[1]}'. Name the files one by one, and leave one of those out."
        )
    if done.status:
        raise InputError(f"{first_error(done.output)}.")


@contextmanager
def built(
    sources: Sources, operations: Sequence[Operation], header: Path | None, *, sanitized: bool
) -> Iterator[Original]:
    paths, added = with_tops(sources.units, operations, header)
    files = {f"added_{number}.c": added[path] for number, path in enumerate(paths) if path in added}
    sanitizes = sanitized and "address" in available_sanitizers(Kernel("", {}, ()))
    flags = ["-fsanitize=address", "-g1"] if sanitizes else []
    with scratch(files) as folder:
        for number, path in enumerate(paths):
            source = f"added_{number}.c" if path in added else str(path)
            # A function that no operation calls may need a file that was not given.
            options = [
                "-O1",
                "-fno-strict-aliasing",
                "-ffunction-sections",
                "-fdata-sections",
                "-Dmain=pqc_dse_main",
            ]
            _compile([*flags, *options, *sources.flags, "-c", source, "-o", f"{number}.o"], folder)
        yield Original(folder, [f"{number}.o" for number in range(len(paths))], flags)
