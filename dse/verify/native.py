"""Compiles a kernel with its bench for this machine, and runs it."""

from __future__ import annotations

import contextlib
import platform
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from dse.csource.conditionals import left_to_the_compiler
from dse.csource.lexer import behaviour
from dse.errors import InputError, MachineFault
from dse.kernel import Case, Kernel
from dse.system import cache as store
from dse.system.files import scratch
from dse.system.process import Finished, run_tool
from dse.verify.bench import SANITIZER_OPTIONS, BenchRun, bench_source, run_bench
from dse.verify.toolchain import compiler_for, is_cxx, vendor_headers

_COMPILE_TIMEOUT_S = 600
_PROBE_TIMEOUT_S = 60
_LONG_RUN_CASES = 16
_UNOPTIMIZED_S = 2.0
_BENCH = "pqc_dse_bench"
_PROBE = "#include <stdint.h>\n#include <stdio.h>\nint main(void) { return 0; }\n"
_MACHINE_FAULTS = re.compile(r"No space left|Disk quota|Killed signal|out of memory|Cannot allocate memory")
_ASSERTS = re.compile(r"\bassert\b(?!\.h)")
# A local read before it is written then gives a wrong answer every time, not now and then.
_JUNK_IN_LOCALS = "-ftrivial-auto-var-init=pattern"


class CompileFailure(InputError):
    """The kernel's source is not valid."""

    source_line: str | None = None


@contextlib.contextmanager
def _scratch(files: Mapping[str, str]) -> Iterator[Path]:
    try:
        with scratch(files) as folder:
            yield folder
    except OSError as error:
        raise MachineFault(
            f"cannot build or run a test in the temporary folder: {error.strerror}. "
            "Set TMPDIR to a folder with free space, in which programs may run."
        ) from error


@cache
def _version(compiler: str) -> str:
    with _scratch({}) as folder:
        return run_tool([compiler, "--version"], folder, timeout_s=_PROBE_TIMEOUT_S).output


@cache
def _accepts(compiler: str, *flags: str) -> bool:
    """Whether a trivial program builds and runs with `flags`."""
    with _scratch({"probe.c": _PROBE}) as folder:
        steps: list[list[str | Path]] = [[compiler, *flags, "probe.c", "-o", "probe"], [folder / "probe"]]
        return all(
            run_tool(step, folder, timeout_s=_PROBE_TIMEOUT_S, environment=SANITIZER_OPTIONS).status == 0
            for step in steps
        )


def available_sanitizers(kernel: Kernel) -> tuple[str, ...]:
    compiler = compiler_for(kernel)
    return tuple(name for name in ("address", "undefined") if _accepts(compiler, f"-fsanitize={name}"))


def behaviour_key(kernel: Kernel, *more: object) -> str:
    """Equal for kernels that differ in HLS pragmas, comments and layout alone."""
    sources = {name: text if "__LINE__" in text else behaviour(text) for name, text in kernel.sources.items()}
    compiler = _version(compiler_for(kernel)), _flags(kernel, ())
    return store.content_key(sources, bench_source(kernel), compiler, *more)


def _flags(kernel: Kernel, sanitizers: Sequence[str]) -> list[str]:
    flags = ["-pipe", "-I.", "-fsigned-char", "-std=c++14" if is_cxx(kernel) else "-std=c11"]
    if sanitizers:
        flags += ["-g1", f"-fsanitize={','.join(sanitizers)}", "-fno-sanitize-recover=all"]
    if is_cxx(kernel):
        flags += [f"-I{folder}" for folder in vendor_headers()]
    return flags


def _compile(kernel: Kernel, folder: Path, arguments: Sequence[str]) -> None:
    compiler = compiler_for(kernel)
    # Few compilers lack the option, so it is probed only after a failure.
    for junk in ([_JUNK_IN_LOCALS], []):
        command = [compiler, *junk, *arguments]
        finished = run_tool(command, folder, timeout_s=_COMPILE_TIMEOUT_S, environment={"LC_ALL": "C"})
        if finished.status == 0:
            return
        if finished.timed_out or _accepts(compiler, _JUNK_IN_LOCALS):
            break
    raise _compile_error(kernel, finished)


def _build(kernel: Kernel, folder: Path, optimization: str, sanitizers: Sequence[str]) -> None:
    """The bench is the same for all of an operation's variants, so its object file is cached."""
    flags, source, bench = _flags(kernel, sanitizers), bench_source(kernel), folder / f"{_BENCH}.o"
    key = store.content_key(source, flags, _version(compiler_for(kernel)), platform.machine())
    if (built := store.load("bench", key)) is not None:
        bench.write_bytes(built)
    else:
        name = f"{_BENCH}.cpp" if is_cxx(kernel) else f"{_BENCH}.c"
        (folder / name).write_text(source, encoding="utf-8")
        _compile(kernel, folder, [*flags, "-c", name])
        store.save("bench", key, bench.read_bytes())
    units = [name for name in kernel.sources if name.endswith((".c", ".cpp"))]
    _compile(kernel, folder, [optimization, *flags, *units, bench.name, "-o", "bench"])


def _compile_error(kernel: Kernel, finished: Finished) -> Exception:
    if finished.timed_out or finished.status < 0 or _MACHINE_FAULTS.search(finished.output):
        last_words = finished.output.strip().rpartition("\n")[2] or "it was stopped"
        return MachineFault(f"the C compiler could not finish: {last_words}", retryable=True)
    lines = finished.output.strip().splitlines() or [f"exit status {finished.status}"]
    first = next((line for line in lines if re.search(r"error\b|undefined reference", line)), lines[0])
    if not _accepts(compiler_for(kernel)):
        return InputError(
            f"{compiler_for(kernel)} cannot build a trivial program ({first}). "
            "Install the C library's headers, or set CC (CXX for C++) to a working compiler."
        )
    failure = CompileFailure(f"does not compile: {first}")
    if (place := re.match(r"([^:]+):(\d+):", first)) and place[1] in kernel.sources:
        source = kernel.sources[place[1]].split("\n")
        line = source[min(int(place[2]), len(source)) - 1].strip()
        failure = CompileFailure(f"{failure}, in: {line}")
        failure.source_line = line
    return failure


def _time_limit_s(kernel: Kernel, cases: Sequence[Case], sanitizers: Sequence[str]) -> float:
    """Far above what any bundled operation needs, so that only a hang reaches it."""
    return 15 + len(cases) * (1 + kernel.extra_seconds) * (5 if sanitizers else 1)


def simulate(
    kernel: Kernel, cases: Sequence[Case], timeout_s: float | None = None, sanitizers: Sequence[str] = ()
) -> BenchRun:
    for text in kernel.sources.values():
        if unsettled := left_to_the_compiler(text):
            failure = CompileFailure("does not compile: {}, in: {}".format(*unsettled))
            failure.source_line = unsettled[1]
            raise failure
    run = _simulate(kernel, cases, timeout_s, sanitizers)
    if run.failure or not any(_ASSERTS.search(text) for text in kernel.sources.values()):
        return run
    # Synthesis drops an assertion, and with it whatever its condition does.
    sources = {name: f"#define NDEBUG\n#line 1\n{text}" for name, text in kernel.sources.items()}
    run = _simulate(replace(kernel, sources=sources), cases, timeout_s, sanitizers)
    return replace(run, failure=run.failure and f"without its assertions, as synthesized: {run.failure}")


def _simulate(
    kernel: Kernel, cases: Sequence[Case], timeout_s: float | None, sanitizers: Sequence[str]
) -> BenchRun:
    with _scratch(kernel.sources) as folder:
        # Optimizing takes longer than a few cases do, unless they are very long.
        if len(cases) <= _LONG_RUN_CASES and not sanitizers and not kernel.extra_seconds:
            with contextlib.suppress(CompileFailure):  # A bare `inline` links only once it is inlined.
                _build(kernel, folder, "-O0", sanitizers)
                limit_s = min(timeout_s or _UNOPTIMIZED_S, _UNOPTIMIZED_S)
                if not (run := run_bench(folder / "bench", kernel, cases, limit_s)).timed_out:
                    return run
        _build(kernel, folder, "-O2", sanitizers)
        # One case first, so that a kernel which always hangs does not get the time of a hundred.
        for batch in [cases[:1], cases] if len(cases) > _LONG_RUN_CASES else [cases]:
            run = run_bench(
                folder / "bench", kernel, batch, timeout_s or _time_limit_s(kernel, batch, sanitizers)
            )
            if run.failure:
                break
        return run
