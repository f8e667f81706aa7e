"""Fills LOOP_TRIPCOUNT from a native run of the workload, so that synthesis can report a latency."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dse.backends.vitis.script import bench_file, compiled
from dse.csource.lexer import behaviour
from dse.csource.loops import Loop, find_loops, numeric_macros
from dse.csource.pragmas import WrittenPragma, find_pragmas
from dse.errors import DseError
from dse.kernel import Kernel
from dse.system import cache
from dse.system.files import scratch
from dse.system.process import run_tool
from dse.verify.bench import bench_source, run_bench, vector_text
from dse.verify.toolchain import compiler_for, vendor_headers

_TIMEOUT_S = 600
_REPLACED = "/* The measured trip count replaces the one that stood here. */"

# Hardware has no recursion, so a loop's run is over by the time that it is entered again.
_COUNTERS = """
#include <stdio.h>
struct pqc_dse_loop { unsigned long long runs, now, least, most, total; };
__attribute__((weak)) struct pqc_dse_loop pqc_dse_loops[PQC_DSE_LOOPS];

static void pqc_dse_close(struct pqc_dse_loop *loop)
{
    if (loop->runs == 1 || loop->now < loop->least) loop->least = loop->now;
    if (loop->now > loop->most) loop->most = loop->now;
    loop->total += loop->now;
    loop->now = 0;
}

__attribute__((destructor)) static void pqc_dse_print(void)
{
    for (int i = 0; i < PQC_DSE_LOOPS; i++) {
        struct pqc_dse_loop *loop = &pqc_dse_loops[i];
        if (!loop->runs) continue;
        pqc_dse_close(loop);
        printf("LOOP-TRIPS %d %llu %llu %llu %llu\\n", i, loop->runs, loop->least, loop->most, loop->total);
        loop->runs = 0;
    }
}

#ifdef __cplusplus
#define PQC_DSE_AT_RUN_TIME if (!__builtin_is_constant_evaluated())
#else
#define PQC_DSE_AT_RUN_TIME
#endif
#define PQC_DSE_ENTER(i) PQC_DSE_AT_RUN_TIME { pqc_dse_close(&pqc_dse_loops[i]); pqc_dse_loops[i].runs++; }
#define PQC_DSE_TRIP(i) PQC_DSE_AT_RUN_TIME { pqc_dse_loops[i].now++; }
"""


class Trips(NamedTuple):
    least: int
    most: int
    mean: int


class NotMeasured(DseError):
    """The instrumented build or its run failed."""


_Edit = tuple[int, int, str]


def _edited(text: str, edits: Iterable[_Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[0]):
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def _counting(number: int, loop: Loop) -> list[_Edit]:
    places = (loop.start, loop.body_start, loop.body_end, loop.end)
    texts = (f"{{ PQC_DSE_ENTER({number}) ", f"{{ PQC_DSE_TRIP({number}) ", " }", " }")
    return [(place, place, text) for place, text in zip(places, texts, strict=True)]


def _annotating(loop: Loop, trips: Trips) -> list[_Edit]:
    """Unlike `#pragma`, the operator needs no line of its own."""
    pragma = f'_Pragma("HLS LOOP_TRIPCOUNT min={trips.least} max={trips.most} avg={trips.mean}")'
    if not loop.braced:
        return [(loop.body_start, loop.body_start, f"{{ {pragma} "), (loop.body_end, loop.body_end, " }")]
    return [(loop.body_start + 1, loop.body_start + 1, f" {pragma}")]


def _run(kernel: Kernel, sources: Mapping[str, str], loops: int) -> dict[int, Trips]:
    files = {f"src/{name}": text for name, text in sources.items()}
    files |= {bench_file(kernel): bench_source(kernel), "counters.h": _COUNTERS}
    options = ["-O1", "-w", f"-DPQC_DSE_LOOPS={loops}", "-include", "counters.h"]
    options += [f"-isystem{folder}" for folder in vendor_headers()]
    inputs = [
        word
        for name in (*(f"src/{name}" for name in compiled(kernel)), bench_file(kernel))
        for word in ("-x", "c" if name.endswith(".c") else "c++", name)
    ]
    with scratch(files) as folder:
        command = [compiler_for(kernel), *options, *inputs, "-o", "bench", "-lm"]
        built = run_tool(command, folder, timeout_s=_TIMEOUT_S)
        if built.status:
            errors = [line for line in built.output.splitlines() if "error" in line]
            raise NotMeasured(errors[0] if errors else f"the compiler exited with status {built.status}")
        run = run_bench(folder / "bench", kernel, kernel.workload or kernel.gate, _TIMEOUT_S)
    if run.failure:
        raise NotMeasured(run.failure)
    lines = re.findall(r"LOOP-TRIPS (\d+) (\d+) (\d+) (\d+) (\d+)", run.output)
    rows = [tuple(map(int, line)) for line in lines]
    return {
        loop: Trips(least, most, (2 * total + runs) // (2 * runs)) for loop, runs, least, most, total in rows
    }


def _measured(kernel: Kernel, loops: Sequence[tuple[str, Loop]]) -> dict[int, Trips]:
    sources = {
        name: _edited(
            text, (e for n, (file, loop) in enumerate(loops) if file == name for e in _counting(n, loop))
        )
        for name, text in kernel.sources.items()
    }
    key = cache.content_key(
        _COUNTERS,
        {name: text if "__LINE__" in text else behaviour(text) for name, text in sources.items()},
        vector_text(kernel, kernel.workload or kernel.gate),
    )
    if stored := cache.load("trip-counts", key):
        return {int(number): Trips(*trips) for number, trips in json.loads(stored).items()}
    trips = _run(kernel, sources, len(loops))
    cache.save("trip-counts", key, json.dumps(trips).encode())
    return trips


def _written_pragmas(text: str, loops: Sequence[Loop]) -> dict[Loop, WrittenPragma]:
    """The LOOP_TRIPCOUNT pragmas that the design has already, by their innermost loop."""
    return {
        around[-1]: pragma
        for pragma in find_pragmas(text, "LOOP_TRIPCOUNT")
        if (around := [loop for loop in loops if loop.body_start <= pragma.start < loop.body_end])
    }


def with_trip_counts(kernel: Kernel) -> dict[str, str]:
    """The kernel's sources, with a LOOP_TRIPCOUNT in each loop whose count is not plainly constant.

    Every line keeps its number, so `__LINE__` and whatever cites a line mean the same in both texts.
    """
    constants = {name for text in kernel.sources.values() for name in numeric_macros(text)}
    by_file = {name: list(find_loops(text, constants)) for name, text in kernel.sources.items()}
    loops = [(name, loop) for name, found in by_file.items() for loop in found if not loop.fixed]
    if not loops or not (kernel.workload or kernel.gate):
        return dict(kernel.sources)
    measured = _measured(kernel, loops)
    written = {name: _written_pragmas(kernel.sources[name], found) for name, found in by_file.items()}
    edits: dict[str, list[_Edit]] = {name: [] for name in kernel.sources}
    for number, (name, loop) in enumerate(loops):
        own = written[name].get(loop)
        if number not in measured and own:
            continue
        edits[name] += _annotating(loop, measured.get(number, Trips(0, 0, 0)))
        edits[name] += (
            [(own.start, own.end, _REPLACED + "\n" * kernel.sources[name].count("\n", own.start, own.end))]
            if own
            else []
        )
    return {name: _edited(text, edits[name]) for name, text in kernel.sources.items()}
