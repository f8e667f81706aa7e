"""Accesses that change no result, but that `volatile` asks for."""

import pytest

from tests.hls.harness import compiled, only_loop, pragmas


def accesses(design):
    """The top's loads and stores in the program's order, each with its cycle in its block."""
    return [
        (node.op, block.schedule.times[node])
        for block in design.top.blocks()
        for node in block.nodes()
        if node.op in ("load", "store")
    ]


def registers_cleared(source):
    blocks = compiled(source).top.blocks()
    return sorted(
        variable.name
        for block in blocks
        for variable, value in block.writes.items()
        if variable.name.startswith("s_") and value.constant == 0 and variable.live
    )


UNROLLED = f"for (int i = 0; i < 4; i++) {{ {pragmas('UNROLL')} p[i] = 0; }}"
WIPES = {
    "a volatile array": ("volatile uint64_t", UNROLLED.replace("p[", "s[")),
    "a typedef": ("secret", UNROLLED.replace("p[", "s[")),
    "a volatile pointer": ("uint64_t", f"volatile uint64_t *p = s; {UNROLLED}"),
    "a cast": ("uint64_t", UNROLLED.replace("p[", "((volatile uint64_t *)s)[")),
    "an inlined call": ("uint64_t", "wipe(s);"),
}


@pytest.mark.parametrize(("element", "wipe"), WIPES.values(), ids=WIPES)
def test_registers_are_wiped(element, wipe):
    source = f"""typedef volatile uint64_t secret; static void wipe(volatile uint64_t *p) {{ {UNROLLED} }}
        void top(const uint64_t k[4], uint64_t o[4]) {{
            {element} s[4]; {pragmas("ARRAY_PARTITION variable=s complete")}
            for (int i = 0; i < 4; i++) s[i] = k[i];
            for (int i = 0; i < 4; i++) o[i] = s[3 - i] + 1;
            {wipe} }}"""
    assert registers_cleared(source) == ["s_0", "s_1", "s_2", "s_3"]
    assert registers_cleared(source.replace("volatile", "")) == []


@pytest.mark.parametrize("layout", ["", pragmas("ARRAY_RESHAPE variable=a cyclic factor=2")])
def test_each_access_to_a_memory_is_made_in_order(layout):
    body = "a[0] = n * n; a[0] = 2; a[5] = 1; return a[0] + a[0];"
    made = accesses(compiled(f"int top(volatile int a[8], int n) {{ {layout} {body} }}"))
    assert [op for op, _ in made] == ["store", "store", "store", "load", "load"]
    assert [time for _, time in made] == sorted(time for _, time in made)


def test_a_pipeline_does_not_read_ahead_of_an_earlier_write():
    body = pragmas("PIPELINE") + "short x = a[i]; a[i] = x * x;"
    source = f"void top(@ int a[64]) {{ for (int i = 0; i < 64; i++) {{ {body} }} }}"
    assert only_loop(source.replace("@", ""))["ii"] == 1
    loop = only_loop(source.replace("@", "volatile"))
    assert loop["ii"] > 1 and "volatile" in loop["ii_reason"]
