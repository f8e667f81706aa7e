"""A secret may not decide a cycle, however rare the inputs that would show it."""

import pytest

from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.contract import Job
from dse.kernel import Argument, Blackbox, Case, Kernel, Secret
from dse.parts import DEFAULT_PART, find_part
from tests.hls.harness import HEADERS

ARGUMENTS = (
    Argument("r", "uint16_t", 16, "out"),
    Argument("key", "uint16_t", 16, "in"),
    Argument("open", "uint16_t", 16, "in"),
)
CASES = tuple(
    Case(
        f"case {seed}",
        {"key": bytes(range(seed, seed + 32)), "open": bytes(range(3 * seed, 3 * seed + 32))},
        {},
    )
    for seed in (1, 2, 40)
)
SPIN = """static void spin(uint16_t r[16], int n) { for (int i = 0; i < n; i++) r[i & 15] = (uint16_t)i; }"""


def build(body, secret=(0, 32), before="", **fields):
    source = f"""{HEADERS}{SPIN}{before}
void top(uint16_t r[16], const uint16_t key[16], const uint16_t open[16]) {{
{body}
}}"""
    fields = {"gate": CASES, "secrets": (Secret("key", *secret),)} | fields
    kernel = Kernel("top", {"k.c": source}, ARGUMENTS, "void", **fields)
    (result,) = BuiltinBackend().build(Job(kernel, find_part(DEFAULT_PART), 3.3))
    return result


LEAKS = {
    "an early exit": "for (int i = 0; i < 16; i++) { if (key[i] != open[i]) break; r[i] = 1; }",
    "the call before": "static uint8_t last; spin(r, last); last = key[0] & 3;",
    "one rare secret": "if (key[3] == 0xBEEF) spin(r, 4);",
    "a count": "spin(r, key[0] & 3);",
    "a carry": "spin(r, ((key[0] & 1) + open[0]) >> 12);",
    "a product": "spin(r, (uint16_t)(key[0] * open[0]) >> 14);",
    "a quotient": "spin(r, 9 / (key[0] | 1));",
    "a sign": "spin(r, ((int16_t)key[0] >> 15) & 4);",
    "a shift's amount": "spin(r, 8 >> (key[0] & 3));",
    "a memory": "uint16_t t[16]; for (int i = 0; i < 16; i++) t[i] = key[i]; spin(r, t[open[0] & 15] & 7);",
    "a table's index": "static const uint8_t T[8] = {1, 2, 3, 4, 5, 6, 7, 9}; spin(r, T[key[0] & 7]);",
    "a store's index": "uint8_t t[64] = {0}; t[key[0] & 63] = 5; spin(r, 1); spin(r, t[50]);",
    "a store's condition": "uint8_t t[64] = {0}; if (key[0] == 77) t[50] = 5; spin(r, 1); spin(r, t[50]);",
    "a select": "spin(r, key[0] == 77 ? 3 : 2);",
    "a rare public branch": "if (open[0] == 0xBEEF) spin(r, key[0] & 3);",
    "a rare public select": "spin(r, open[0] == 0xBEEF ? key[0] & 3 : 2);",
    "a rare public conjunction": "if (open[0] == 0xBEEF && key[0] > 7) spin(r, 3);",
    "a rare public mask": "spin(r, key[0] & 3 & -(open[0] == 0xBEEF));",
    "a rare public store": """uint8_t t[64] = {0}; if (open[0] == 0xBEEF) t[50] = key[0] & 3;
        spin(r, 1); spin(r, t[50]);""",
    "a rare public arm's result": """int n = 0;
        if (open[0] == 0xBEEF) { for (int i = 0; i < 4; i++) n += key[i] & 1; } else { spin(r, 2); n = 4; }
        spin(r, n);""",
    "a rare public store at a secret index": """uint8_t t[64] = {0}; if (open[0] == 0xBEEF) t[key[0] & 7] = 9;
        spin(r, 1); spin(r, t[3]);""",
    "a rare public branch in a third trip": """uint16_t t[16];
        for (int i = 0; i < 16; i++) t[i] = i == 2 ? key[i] : 1;
        for (int i = 0; i < 16; i++) if (open[i] == 0xBEEF) spin(r, t[i] & 7);""",
    "a select that other trips take both ways": """for (int i = 0; i < 3; i++) {
        const int first = i == 0 || (i == 2 && open[0] == 0xBEEF);
        spin(r, first ? (i ? key[0] & 3 : 1) : 2); }""",
    "a rare public index": """uint16_t t[64]; for (int i = 0; i < 64; i++) t[i] = i == 63 ? key[0] : 1;
        spin(r, t[open[0] & open[1] & 63] & 7);""",
    "a loop that no case enters": "for (int i = 0xFFF0; i < open[0]; i++) spin(r, key[0] & 3);",
}


@pytest.mark.parametrize("body", LEAKS.values(), ids=LEAKS)
def test_a_secret_that_reaches_timing_is_wrong(body):
    result = build(body)
    assert result.status == "wrong" and "timing leak: a secret decides" in result.reason


STEADY = {
    "a select of data": "for (int i = 0; i < 16; i++) r[i] = key[i] > 5 ? key[i] : 0;",
    "a secret address": "for (int i = 0; i < 16; i++) r[key[i] & 15] = 1;",
    "a public count": "spin(r, open[0] & 7); r[0] = key[0];",
    "other bits of a word": "uint32_t t[8]; t[open[1] & 7] = (uint32_t)key[0] << 16 | 3; spin(r, 1);"
    "spin(r, t[open[1] & 7] & 7); r[1] = t[open[2] & 7] >> 16;",
    "other elements of an array": "uint16_t t[16]; for (int i = 0; i < 16; i++) t[i] = i < 8 ? key[i] : 2;"
    "spin(r, t[12]);",
    "an element that was overwritten": "uint16_t t[16]; for (int i = 0; i < 16; i++) t[i] = key[i];"
    "for (int i = 0; i < 16; i++) t[i] = open[i] & 3; spin(r, t[2]);",
}


@pytest.mark.parametrize("body", STEADY.values(), ids=STEADY)
def test_a_secret_that_only_passes_by_is_no_leak(body):
    result = build(body)
    assert (result.status, result.reason) == ("ok", None)
    assert result.assurances[-1].startswith("no secret reaches a value that decides timing")


def test_only_the_bytes_that_are_marked_are_secret():
    assert build("spin(r, key[8] & 7);", secret=(0, 16)).status == "ok"
    assert build("spin(r, key[7] & 7);", secret=(0, 16)).status == "wrong"
    assert build("spin(r, key[7] >> 13);", secret=(0, 15)).status == "ok"


def test_the_reason_names_the_loop_the_comparison_and_the_remedy():
    reason = build("for (int i = 0; i < 16; i++) {\nr[i] = 1;\nif (key[i] == 9) break;\n}").reason
    assert reason.startswith("k.c:5: timing leak: a secret decides when this loop ends, `for (int i = 0;")
    assert "through k.c:7, `if (key[i] == 9) break;`" in reason
    assert "#pragma DSE PUBLIC variable=NAME" in reason


def test_the_assurance_says_whether_it_holds_for_any_input():
    assert build(STEADY["other elements of an array"]).assurances[-1].endswith("for any input")
    assert build("spin(r, key[8] & 7);", secret=(0, 16)).assurances[-1].endswith("on the paths of 3 cases")


DECLARED = {
    "a verdict": "const int large = key[0] > 999;\nPUBLIC=large\nif (large) spin(r, 3);",
    "a sticky flag": "int bad = 0;\nPUBLIC=bad\nfor (int i = 0; i < 16 && !bad; i++) if (key[i]) bad = 1;",
    "an array": "uint16_t seed[16];\nPUBLIC=seed\nmemcpy(seed, key, 32); spin(r, seed[3] & 7);",
    "a forwarded element": "uint16_t seed[16];\nPUBLIC=seed\nseed[3] = key[0]; spin(r, seed[3] & 7);",
    "registers": "uint16_t seed[2] = {key[0], key[1]};\nPUBLIC=seed\nspin(r, seed[1] & 7);",
    "a part of an array": "uint16_t s[16];\nPUBLIC=s first=2 count=2\nmemcpy(s, key, 32); spin(r, s[3] & 7);",
    "a member": "struct { uint16_t a, b; } s = {key[0], key[1]};\nPUBLIC=s.b\nspin(r, s.b & 7);",
}


def declaring(body):
    return body.replace("PUBLIC=", "#pragma DSE PUBLIC variable=")


@pytest.mark.parametrize("body", DECLARED.values(), ids=DECLARED)
def test_a_value_may_be_declared_public(body):
    declared = build(declaring(body))
    assert (declared.status, declared.reason) == ("ok", None)
    assert "except through the 1 value declared public" in declared.assurances[-1]
    assert build(body.replace("PUBLIC=", "//")).status == "wrong"


def test_a_declared_decision_that_no_case_makes_does_not_mix_up_the_rows_of_a_table():
    body = """static const uint8_t IS_OPEN[4] = {0, 1, 1, 1};
        for (int step = 0; step < 3;) {
            const uint16_t value = IS_OPEN[step] ? open[step] : key[step];
            spin(r, IS_OPEN[step] ? value & 3 : 1);
            const int is_kept = open[step] != 0xBEEF;
            PUBLIC=is_kept
            step += is_kept ? 1 : 2;
        }"""
    assert build(declaring(body)).status == "ok"
    assert "that no case meets" in build(body.replace("PUBLIC=", "//")).reason


@pytest.mark.parametrize(
    "body",
    [
        "const int rare = open[0] == 0xBEEF;\nPUBLIC=rare\nif (rare) spin(r, key[0] & 3);",
        "uint16_t s[16];\nPUBLIC=s first=2 count=2\nmemcpy(s, key, 32); spin(r, s[4] & 7);",
        "uint16_t t[16];\nPUBLIC=t\nmemcpy(t, open, 32); spin(r, t[key[0] & 7] & 7);",
        "const int large = key[0] > 999;\nPUBLIC=large\nif (large) spin(r, key[0] & 3);",
        "struct { uint16_t a, b; } s = {key[0], key[1]};\nPUBLIC=s.b\nspin(r, s.a & 7);",
    ],
)
def test_a_declaration_covers_nothing_else(body):
    assert build(declaring(body)).status == "wrong"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("PUBLIC=x\nint x = 1;", "'x' is not declared before this pragma"),
        ("const uint16_t *p = key;\nPUBLIC=p", "Name the local array that it points into"),
        ("uint8_t t[2][4];\nPUBLIC=t[0]", "Name the array, and add first=N count=N"),
        ('int x = key[0];\n_Pragma("DSE PUBLIC variable=x")\nspin(r, x);', "so that an export can list it"),
        ("uint16_t s[8];\nPUBLIC=s first=4 count=5", "'s' has only 8 elements"),
        ("int x = 1;\n#pragma DSE PUBLIK variable=x", "write this pragma as: DSE PUBLIC variable=NAME"),
        ("int x = 1;\nPUBLIC=x size=2", "write this pragma as"),
    ],
)
def test_a_faulty_declaration_is_refused(body, message):
    result = build(declaring(body))
    assert result.status == "failed" and message in result.reason


def test_declarations_are_listed_with_their_reasons():
    source = "void f(void) {\n  int x;\n  #pragma DSE PUBLIC variable=x /* A verdict */\n}"
    kernel = Kernel("f", {"f.c": source}, (), secrets=(Secret("key", 0, 1),))
    assert kernel.public == ("f.c:3: variable=x: A verdict",)


def test_a_blackbox_may_branch_on_a_secret_but_its_result_is_then_one():
    model = "static uint8_t weigh(uint16_t x) { uint8_t n = 0; while (x) { x >>= 1; n++; } return n; }"
    blackbox = Blackbox("weigh", "", 4, (Argument("x", "uint16_t", None, "in"),), (0,), "uint8_t", {})
    fields = {"before": model, "blackboxes": (blackbox,)}
    assert build("spin(r, weigh(open[0])); r[0] = weigh(key[0]);", **fields).status == "ok"
    assert build("spin(r, weigh(key[0]));", **fields).status == "wrong"


def test_a_first_call_that_fills_a_table_is_counted_and_simulated():
    source = f"""{HEADERS}{SPIN}
static uint16_t table[16];
void top(uint16_t r[16], const uint16_t key[16], const uint16_t open[16]) {{
    static int is_ready;
    if (!is_ready) spin(table, 16);
    is_ready = 1;
    r[0] = table[open[0] & 15];
}}"""
    kernel = Kernel("top", {"k.c": source}, ARGUMENTS, "void", gate=CASES[:1], workload=CASES[1:])
    counted, simulated = BuiltinBackend().build(Job(kernel, find_part(DEFAULT_PART), 3.3, "cosim"))
    assert counted.cycles_max > counted.cycles_min + 16
    assert simulated.rtl_verified and simulated.cycles == counted.cycles
