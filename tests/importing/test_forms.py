"""Each form of a loop against its snapshot, which `make snapshots` writes, and its reasons for refusing."""

import os
from pathlib import Path

import pytest

from dse.csource.tidy import tidy
from dse.importing.analysis.order import Refusal
from tests.importing.programs import FORMS, opened, transformed

FOLDER = Path(__file__).parent / "transformations"
TOP = "#include <stdint.h>\n{}\nvoid top(uint16_t a[64], uint16_t b[64], int n)\n"
TOP += "{{\nint i, j;\nuint16_t t = 0;\n{}\n}}\n"
ALIASED = (
    "static void f(uint16_t *p, uint16_t *q) { here: for (int i = 0; i < 8; i++) { p[i] = 1; q[i] = 2; } }"
)
SHARED = "static uint16_t g[8]; static const struct { uint16_t *p; } held = {g};"
SHARED += "static uint16_t last(void) { return g[6]; }"
NEST = "here: for (i = 0; i < 8; i++) {{ row: for (j = {}; j < 8; j++) {{ {} }} }}"


def at_here(text, form):
    with opened(text, ["top"]) as program:
        return transformed(program, form, next(loop for loop in program.loops if loop.name == "here"))


def matches_snapshot(path, text):
    if os.environ.get("UPDATE_SNAPSHOTS") == "1":
        path.write_text(text)
    assert text == path.read_text(), "If the change is meant, run `make snapshots` and review the diff."


@pytest.mark.parametrize("form", FORMS)
def test_a_form_is_what_its_snapshot_shows(form):
    matches_snapshot(FOLDER / f"{form}.txt", tidy(at_here((FOLDER / f"{form}.c").read_text(), form)))


@pytest.mark.parametrize(
    ("form", "helper", "loops", "reason"),
    [
        ("fission", ALIASED, "f(a, a + 1);", "'p' and 'q' may be the same memory"),
        (
            "fission",
            "",
            "here: for (i = 0; i < 8; i++) { a[i] = b[i]; b[i + 1] = 3; }",
            "accesses to 'b' matters",
        ),
        (
            "fission",
            "",
            "here: for (i = 0; i < 8; i++) { a[i] = t = b[i]; b[i] = t; }",
            "accesses to 't' matters",
        ),
        ("fission", "", "here: for (i = 0; i < n; i++) { a[i] = 1; b[i] = 1; }", "test.c:7 depend on data"),
        ("fission", SHARED, "here: for (i = 0; i < 7; i++) { g[i] = 1; held.p[i + 1] = 2; }", "same memory"),
        ("fission", SHARED, "here: for (i = 0; i < 7; i++) { g[i] = 1; a[i] = last(); }", "same memory"),
        (
            "fusion",
            "static void poke(const uint16_t *p, int i) { if (!i) return; ((uint16_t *)p)[7 - i]++; }",
            "here: for (i = 0; i < 8; i++) { poke(a, i); } next: for (i = 0; i < 8; i++) { b[i] = a[i]; }",
            "elements of 'a'",
        ),
        ("fission", "", "here: for (i = 0; i < 60000; i++) { a[i & 7] += 1; b[i & 7] += 1; }", "too many"),
        ("interchange", "", NEST.format(0, "a[b[j] & 7] = i;"), "decides which elements of 'a'"),
        ("interchange", "", NEST.format(0, "a[i + j] = 2 * a[i + j] + i;"), "accesses to 'a' matters"),
        ("interchange", "", NEST.format("i", "a[j] += 1;"), "depend on 'i'"),
        ("interchange", "", NEST.format(0, "((volatile uint16_t *)a)[j] = 0;"), "'a' is volatile"),
        ("window", "", NEST.format(0, "a[2 * i + j] += b[j];"), "'a' neither stay nor move on by one"),
        ("window", "", NEST.format(0, "if (b[0]) a[i + j] = 0;"), "'a' neither stay nor move on by one"),
        ("fixed_count", "", NEST.format("i + 1", "a[j] = 0;"), "sometimes has no trip"),
        ("fixed_count", "", NEST.format("i", "if (a[j]) break;"), "has a break"),
        ("dependence", "", "here: for (i = 0; i < 8; i++) { a[i / 2] += a[i]; }", "share elements"),
    ],
)
def test_a_refusal_gives_its_reason_in_the_users_terms(form, helper, loops, reason):
    with pytest.raises(Refusal, match=reason):
        at_here(TOP.format(helper, loops), form)


def test_a_bound_is_known_only_where_every_call_agrees():
    helper = (
        "static void f(uint16_t *p, int n) { here: for (int i = 0; i < n; i++) { p[i] = 1; p[i + 8] = 2; } }"
    )
    assert "here_rest" in at_here(TOP.format(helper, "f(a, 8); f(b, 2 * 4);"), "fission")
    with pytest.raises(Refusal, match="on the caller"):
        at_here(TOP.format(helper, "f(a, 8); f(b, 9);"), "fission")
