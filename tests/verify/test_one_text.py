import subprocess

import pytest

import dse
from dse.csource import conditionals
from dse.csource.conditionals import synthesized_text
from dse.designs import render
from dse.errors import InputError
from dse.hls import Target, compile_c
from dse.verify import verify_variant
from dse.verify.bench import bench_source, vector_text
from tests.verify.small_designs import design, kernel_of, verdict_of

ADDS_ONE = "def compute(_, inputs, context):\n    return {'r': [(a + 1) % 65536 for a in inputs['a']]}\n"


def adding(amount):
    return f"for (int i = 0; i < 32; i++) r[i] = a[i] + {amount};"


def branches(condition, first=1, second=2):
    return f"{condition}\n{adding(first)}\n#else\n{adding(second)}\n#endif"


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("#ifdef __SYNTHESIS__", True),
        ("#if __SYNTHESIS__ && !defined(NDEBUG)", True),
        ("#if defined(__GNUC__) || __clang__ || __x86_64__ || __aarch64__ || _LP64 || linux", False),
        ("#if __SIZEOF_INT128__ || __OPTIMIZE__ || __NO_INLINE__ || __SANITIZE_ADDRESS__", False),
        ("#include <stdio.h>\n#if __GLIBC__ || __WORDSIZE || defined _STDIO_H", False),
        ("#include <limits.h>\n#if UINT_MAX == UINT32_MAX && CHAR_MIN < 0", True),
        ("#if __has_include(<stdint.h>) && !__has_include(<unistd.h>)", True),
        ("#if __has_builtin(__builtin_clz) || __has_attribute(unused)", False),
        ("#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__", False),
        ("#ifdef __cplusplus", False),
        ("#define AT_LEAST(n) (__GNUC__ >= (n))\n#if AT_LEAST(4)", False),
        ("#define _OWN 2\n#if _OWN == 2 /* a\n#endif */ && \\\n 1", True),
        ("#if 0\n#define A\n#error no\n#endif\n#ifdef A", False),
        ("#if 0\n#if 1\n#else\n#endif\n#elif 1", True),
        ("/* a */ # /* b */ ifdef __GNUC__", False),
        ("%:ifdef __GNUC__", False),
        ("#i\\\nfdef __GNUC__", False),
    ],
)
def test_a_condition_is_judged_as_in_synthesis(condition, holds):
    text = synthesized_text(f"#include <stdint.h>\n{condition}\nyes\n#else\nno\n#endif\nend\n", False)
    assert text.split()[-2:] == ["yes" if holds else "no", "end"] and "#else" not in text


def test_cxx_has_the_vendors_headers():
    text = '#if __cplusplus && __has_include("ap_int.h")\n#include "ap_int.h"\n#endif\n'
    assert (synthesized_text(text, True), synthesized_text(text, False)) == ('#include "ap_int.h"\n', "")


@pytest.mark.parametrize(("condition", "taken"), [("#ifdef __SYNTHESIS__", 1), ("#if defined(__GNUC__)", 2)])
def test_the_gate_and_the_full_check_judge_the_synthesized_branch(tmp_path, condition, taken):
    for name, amounts in {"first": (1, 2), "second": (2, 1)}.items():
        config = design(tmp_path / name, branches(condition, *amounts), model=ADDS_ONE)
        full = verify_variant(config.instance, config.variant("f")).verdict
        assert verdict_of(config).ok == full.ok == (amounts[taken - 1] == 1)


@pytest.mark.parametrize("flag", ["-O2", "-D__SYNTHESIS__"])
def test_the_baselines_answers_hold_under_any_compiler(tmp_path, flag):
    kernel = kernel_of(design(tmp_path / "design", branches("#if __SYNTHESIS__ && !__OPTIMIZE__")))
    assert kernel.gate[-2].expected["r"] == b"\1\0" * 32
    files = {
        **kernel.sources,
        "bench.c": bench_source(kernel),
        "vectors.txt": vector_text(kernel, kernel.gate),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    subprocess.run(f"cc {flag} f.c bench.c -o bench && ./bench", shell=True, cwd=tmp_path, check=True)


def test_common_idioms_build(tmp_path):
    head = """
#ifndef __SYNTHESIS__
#include <stdio.h>
#endif
#ifdef __cplusplus
extern "C" {
#endif
#if defined(__GNUC__)
#define LOW(x) (uint16_t)(__int128)(x)
#else
#define LOW(x) (uint16_t)(x)
#endif
#ifdef __cplusplus
}
#endif
#define EXTRA typedef int unused_t;
#if 0
EXTRA
#endif
typedef int other_t;
static __inline__ __attribute__((__unused__)) int one(void) { return LOW(1); }
"""
    body = adding("one()") + '\n#ifndef __SYNTHESIS__\nprintf("%s\\n", __FILE__);\n#endif'
    config = design(tmp_path, body, head=head, model=ADDS_ONE)
    assert verdict_of(config).ok
    assert compile_c(kernel_of(config).sources, "f", Target(10)).rtl().top == "f"


@pytest.mark.parametrize("value", ["__GNUC__", "__STDC_VERSION__", "sizeof __FILE__", "__TIME__[7]"])
def test_a_compilers_macro_is_no_value(tmp_path, value):
    config = design(tmp_path, adding(f"(1 + 0 * {value})"), model=ADDS_ONE)
    verdict = verify_variant(config.instance, config.variant("f")).verdict
    assert verdict.status == "failed" and "main.c.j2:5" in verdict.reason and "in #if only" in verdict.reason


def test_a_designs_own_headers_are_part_of_its_one_file(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "one.h").write_text(
        '#pragma once\n#include "../both.h"\nstatic int one(void) { return TWO - 1; }\n'
    )
    both = '#ifndef BOTH\n#define BOTH\n#include "inner/one.h"\n#define TWO 2\n#endif\n'
    (tmp_path / "both.h").write_text(both)
    head = (
        '#if 0\n#include "inner/one.h"\n#endif\n// #include "both.h"\n'
        + '#include "inner/one.h" // It.\n' * 2
    )
    config = design(tmp_path, adding("one()"), head=head, model=ADDS_ONE)
    (source,) = kernel_of(config).sources.values()
    assert source.count("static int one") == 1 and "#define TWO 2" in source and verdict_of(config).ok
    (tmp_path / "both.h").write_text(both.replace("TWO 2", "TWO 3"))
    assert verdict_of(design(tmp_path, adding("one()"), head=head, model=ADDS_ONE)).status == "wrong"


@pytest.mark.parametrize(
    ("wrong", "reason"),
    [("return x * 1.0;", "inner/one.h:9: floating point"), ("return y;", "does not compile: inner/one.h:9:")],
)
def test_an_error_in_a_designs_header_names_that_header(tmp_path, wrong, reason):
    (tmp_path / "inner").mkdir()
    (tmp_path / "empty.h").write_text("\n/* Nothing. */\n")
    (tmp_path / "inner" / "one.h").write_text(
        f'#pragma once\n#include "../empty.h"\nstatic int unused(int x)\n{{\n{wrong}\n}}\n'
        f"static int faulty(int x)\n{{\n{wrong}\n}}\n"
    )
    body = "{% if fast %}\n" + adding("faulty(1)") + "\n{% else %}\n" + adding(1) + "\n{% endif %}\n"
    design(tmp_path, body, head='#include "inner/one.h"', model=ADDS_ONE)
    assert reason in dse.run(tmp_path, "f", switches={"fast": True}, backend="builtin")["reason"]


def test_a_header_that_the_design_lacks_cannot_come_from_around_the_gate(tmp_path):
    config = design(tmp_path, adding("1"), head='#include "../no_such_header.h"', model=ADDS_ONE)
    assert "not found from the design's folder" in verdict_of(config).reason


def test_a_verdict_is_not_shared_across_line_numbers(tmp_path):
    body = "{% if fast %}\n/* One more line. */\n{% endif %}\n" + adding("__LINE__")
    config = design(tmp_path, body)
    assert verdict_of(config).ok and verdict_of(config, fast=True).outcome == "wrong"


def test_an_assertion_is_checked_but_does_no_work(tmp_path):
    def verdict(name, body):
        return verdict_of(design(tmp_path / name, body, head="#include <assert.h>", model=ADDS_ONE))

    assert verdict("true", "assert(a);" + adding(1)).ok
    assert verdict("false", "assert(!a);" + adding(1)).outcome == "crash"
    assert "without its assertions" in verdict("works", "int k = 0; assert(++k);" + adding("k")).reason


@pytest.mark.parametrize(
    ("head", "complaint"),
    [("#if 1", "unterminated"), ("#if __GNUC_PREREQ(4, 2)\n#endif", "in: #if __GNUC_P")],
)
def test_a_broken_condition_is_named(tmp_path, head, complaint):
    with pytest.raises(InputError, match=f"main.c.j2: .*{complaint}"):
        kernel_of(design(tmp_path, adding(1), head=head))


def test_a_design_with_no_conditional_runs_no_preprocessor(tmp_path, monkeypatch):
    monkeypatch.delattr(conditionals, "run_tool")
    config = design(tmp_path, adding("ONE"), head="#define ONE 1 /* #if */")
    assert "#define ONE" in render(config.instance, config.variant("f")).sources["f.c"]
