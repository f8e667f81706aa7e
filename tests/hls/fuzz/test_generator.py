"""The generator and its helpers, apart from the compiler that they test."""

import re
from dataclasses import replace

import pytest

from tests.hls.fuzz.generator import Program, generate
from tests.hls.fuzz.oracle import InvalidProgram, answered_cases
from tests.hls.fuzz.reducer import reduce

FEATURES = [
    *("PIPELINE II=2", "UNROLL\n", "UNROLL factor", "ARRAY_PARTITION .* cyclic", "ARRAY_PARTITION .* block"),
    *("ARRAY_RESHAPE", "dim=2", "INLINE\n", "INLINE off", "ALLOCATION function", "ALLOCATION operation"),
    *("DEPENDENCE .* false", "distance=", "LOOP_FLATTEN\n", "LOOP_MERGE", "LOOP_TRIPCOUNT", "BIND_OP"),
    *(
        "BIND_STORAGE",
        "do {",
        "while",
        r"for \(;;\)",
        "break;",
        "continue;",
        r"\) return",
        "switch",
        "default:",
    ),
    *(
        "memcpy",
        "memset",
        "struct",
        "->",
        "enum",
        "static const",
        r"\*p\d+\+\+",
        r"&& \(v\d+\+\+",
        " / ",
        " % ",
    ),
    *(
        r"flat\d+ = &",
        r"f\d+\(.*flat\d+",
        r"memcpy\(.*flat\d+",
        r'\\x1" "',
        "pragma pack",
        "packed",
        "_Alignas",
    ),
    *("aligned", r"volatile \w+ v", r"volatile \w+ \*", "_Static_assert", r"\] = \{s\d+, "),
    r"f\d+\((\w+), \1[,)]",
]


def test_programs_are_seeded_and_cover_the_subset():
    programs = [generate(seed) for seed in range(200)]
    assert programs[7] == generate(7) == Program.from_text(programs[7].to_text() + "// a cause\n")
    text = "".join(program.source for program in programs)
    assert [feature for feature in FEATURES if not re.search(feature, text)] == []
    assert {program.part[:3] for program in programs} == {"xc7", "xck"}
    assert {program.auto_pipeline for program in programs} == {False, True}


def test_the_programs_of_real_code_cover_its_constructs():
    text = "".join(generate(seed, real_code=True).source for seed in range(200))
    features = [
        "view",
        "memcmp",
        "memmove",
        "union",
        "either",
        "holder",
        "malloc",
        "calloc",
        "goto out",
        "goto again",
    ]
    features += ["swapped(", "apply(", "halve(", "spread(", "NULL", "unwritten", "__builtin_", "({"]
    features += [
        "STEPS[",
        "WORDS[",
        "fold(",
        "obtain(",
        "opened(",
        "global",
        "kept",
        "bits",
        "rows",
        "= memcpy(",
    ]
    assert [feature for feature in features if feature not in text] == []


def test_results_depend_on_the_computation(tmp_path):
    """Most changes of one operator have to show, or the comparison would miss a miscompilation too."""
    shown = []
    for seed in range(12):
        program = generate(seed)
        places = [found.start() for found in re.finditer(r" \^ ", program.source)]
        at = places[seed * 7 % len(places)]
        changed = replace(program, source=f"{program.source[:at]} ^ ~{program.source[at + 3 :]}")
        try:
            shown.append(answered_cases(program, tmp_path) != answered_cases(changed, tmp_path))
        except InvalidProgram:
            continue
    assert sum(shown) >= 8


@pytest.mark.parametrize(
    "statement", ["int z = 0x7fffffff; z += 1 + (int)digest;", "int z[2]; *(z + 2) = 1;"]
)
def test_the_oracle_refuses_undefined_behaviour(statement, tmp_path):
    program = generate(5)
    head, _, tail = re.split(r"(uint32_t digest = .*;)(?![\s\S]*uint32_t digest)", program.source)
    with pytest.raises(InvalidProgram):
        answered_cases(replace(program, source=f"{head}uint32_t digest = 0; {statement}{tail}"), tmp_path)


def test_the_reducer_keeps_the_cause_and_what_fills_it():
    source = """int top(int x) {
    int a[2];
    a[0] = a[1] = x; // fills a
    int b[2];
    b[0] = 1; // fills b
    if (x) {
        x = ((a[0] / 3) + (x * 5));
        x++;
    }
    return x;
}
"""
    needed = ("int top", "int a[2]", "a[0] / 3", "return")
    small = reduce(replace(generate(0), source=source), lambda p: all(part in p.source for part in needed))
    assert " ".join(small.source.split()) == (
        "int top(int x) { int a[2]; a[0] = a[1] = x; // fills a x = ((a[0] / 3)); return x; }"
    )
