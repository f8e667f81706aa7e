import os
import subprocess
from dataclasses import replace

import pytest

from dse.csource.reader.preprocess import Search, preprocess
from dse.errors import InputError
from dse.kernel import Argument, Case, Kernel
from dse.system.compilers import c_compiler, cxx_compiler
from dse.verify import native, run_gate
from dse.verify.bench import bench_source, run_bench, vector_text

ARGUMENTS = (
    Argument("r", "uint16_t", 2, "out"),
    Argument("a", "uint16_t", 2, "in"),
    Argument("total", "int64_t", 1, "inout"),
    Argument("k", "uint8_t", None, "in"),
)
CASES = (
    Case("zeros", {}, {"r": bytes(4)}, 0),
    Case("second one", {"a": b"\1\0\0\1", "total": b"\5", "k": b"\2"}, {"r": b"\2\0\0\2", "total": b"\7"}, 0),
)
RIGHT = "r[0] = a[0] * k; r[1] = a[1] * k; total[0] += k;"


def kernel_of(body, cases=CASES):
    source = f"""#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
int f(uint16_t r[2], const uint16_t a[2], int64_t total[1], uint8_t k)
{{
{body}
return 0;
}}
"""
    return Kernel("f", {"f.c": source}, ARGUMENTS, gate=cases)


@pytest.mark.parametrize(
    ("body", "outcome", "reason"),
    [
        (RIGHT, "ok", None),
        (RIGHT + 'printf("BENCH talk");', "ok", None),
        (RIGHT + "r[1] += k << 8;", "wrong", "case 'second one': byte 3 of r is 0x04, not 0x02"),
        ("r[0] = 0;", "wrong", "case 'zeros': byte 2 of r is 0xff, not 0x00"),
        (RIGHT + "((uint16_t *)a)[1] = 9;", "wrong", "byte 2 of the input a was altered"),
        (RIGHT + "return -k;", "wrong", "case 'second one': returned -2, not 0"),
        (RIGHT + 'if (k) { puts("BENCH-ERROR: port clash"); exit(3); }', "wrong", "port clash"),
        (RIGHT + "if (k) abort();", "crash", "crashed in case 'second one': Abort"),
        ("exit(0);", "crash", "it exited early with status 0"),
        ("r[0] = b;", "uncompilable", "in: r[0] = b;"),
    ],
)
def test_outcomes(body, outcome, reason):
    verdict = run_gate(kernel_of(body))
    assert verdict.outcome == outcome
    assert verdict.status == {"ok": "ok", "uncompilable": "failed"}.get(outcome, "wrong")
    assert reason in verdict.reason if reason else verdict.reason is None


def test_no_cases_is_no_pass():
    assert "no cases" in run_gate(kernel_of(RIGHT, ())).reason


@pytest.fixture
def simulations(monkeypatch):
    runs, simulate = [], native.simulate
    monkeypatch.setattr(native, "simulate", lambda *arguments: runs.append(1) or simulate(*arguments))
    return runs


def test_a_hang_is_not_cached(simulations):
    for _ in range(2):
        verdict = run_gate(kernel_of("for (volatile int i = 0; !i;) {}"), timeout_s=0.2)
        assert (verdict.outcome, verdict.transient) == ("hang", True)
    assert len(simulations) == 2


def test_pragmas_cost_no_run_but_code_and_cases_do(simulations):
    body = RIGHT + "(void)1;"
    for kernel in (kernel_of(body), kernel_of("#pragma HLS PIPELINE\n/* fast */\n" + body)):
        assert run_gate(kernel).ok
    assert len(simulations) == 1
    assert not run_gate(kernel_of(body, (replace(CASES[0], returns=1),))).ok


@pytest.mark.parametrize(
    ("sanitizer", "body", "report"),
    [
        ("address", "volatile uint16_t past = a[k]; (void)past;", "global-buffer-overflow"),
        ("undefined", "volatile int big = 1 << (16 * k); (void)big;", "shift exponent 32"),
    ],
)
def test_sanitizers_catch_what_the_answers_hide(sanitizer, body, report):
    kernel = kernel_of(RIGHT + body)
    if sanitizer not in native.available_sanitizers(kernel):
        pytest.skip(f"the C compiler has no {sanitizer} sanitizer")
    assert run_gate(kernel).ok
    verdict = run_gate(kernel, sanitizers=[sanitizer])
    assert verdict.outcome == "crash"
    assert report in verdict.reason


def test_the_bench_as_cxx_with_cycles(tmp_path):
    kernel = kernel_of(RIGHT)
    counter = "uint64_t bench_last_cycles(void) { static uint64_t n; return n += 5000000000u; }"
    (tmp_path / "f.c").write_text(kernel.sources["f.c"] + counter)
    (tmp_path / "bench.cpp").write_text(bench_source(kernel))
    subprocess.run([c_compiler(), "-c", "f.c"], cwd=tmp_path, check=True)
    strict = ["-Wall", "-Wextra", "-Werror", "-DBENCH_CYCLES"]
    subprocess.run([cxx_compiler(), *strict, "bench.cpp", "f.o", "-o", "bench"], cwd=tmp_path, check=True)
    run = run_bench(tmp_path / "bench", kernel, CASES, 60)
    assert (run.failure, run.cycles) == (None, (5 * 10**9, 10**10))
    assert run.outputs[1] == {"r": b"\2\0\0\2", "total": b"\7" + bytes(7)}

    text = vector_text(kernel, CASES)
    for content, status in [(text, 0), (text.replace("\n", "\r\n"), 0), (text[:-20], 2), ("", 2)]:
        (tmp_path / "vectors.txt").write_bytes(content.encode())
        assert subprocess.run([tmp_path / "bench"], cwd=tmp_path, capture_output=True).returncode == status


@pytest.mark.parametrize(
    ("case", "complaint"),
    [(Case("c", {"a": bytes(5)}, {}), "holds 4"), (Case("c", {}, {"a": b"1"}), "not an output")],
)
def test_a_case_that_does_not_fit(case, complaint):
    with pytest.raises(InputError, match=complaint):
        vector_text(kernel_of(RIGHT), [case])


def test_no_compiler(monkeypatch, tmp_path):
    monkeypatch.setitem(os.environ, "CC", "no-such-cc")
    with pytest.raises(InputError, match="CC is set to 'no-such-cc'"):
        c_compiler()
    monkeypatch.delenv("CC")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"no C compiler was found.*Install one"):
        run_gate(kernel_of(RIGHT))


def test_a_compiler_named_by_a_relative_path(monkeypatch, tmp_path):
    (tmp_path / "my-cc").symlink_to(c_compiler())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CC", "./my-cc")
    assert run_gate(kernel_of(RIGHT)).ok
    assert preprocess({"f.c": "#define N 4\nint n = N;\n"}, Search())[0][-1].text == "int n = 4;"


@pytest.mark.parametrize("top", ["result", "name", "cases", "argument", "bench_call"])
def test_a_function_may_have_the_name_of_a_variable_of_the_bench(top):
    kernel = kernel_of(RIGHT)
    renamed = replace(
        kernel, top=top, sources={"f.c": kernel.sources["f.c"].replace("int f(", f"int {top}(")}
    )
    assert run_gate(renamed) == run_gate(kernel)
