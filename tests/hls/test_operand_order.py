"""C leaves the order of operands open, and gcc's is not the hardware's."""

import pytest

from dse.hls import CompileError
from tests.hls.harness import compiled

FUNCTIONS = """
static uint8_t next(const uint8_t *a, int *k) { return a[(*k)++]; }
static uint8_t next_again(const uint8_t *a, int *k) { return next(a, k); }
static uint8_t peek(uint8_t *a, int *k) { return a[*k]; }
static uint8_t join(uint8_t x, uint8_t y) { return (uint8_t)(x << 4 | y); }
static uint8_t clear(uint8_t *r) { memset(r, 0, 4); return 1; }
"""


def compile_statement(statement):
    return compiled(f"{FUNCTIONS}void top(uint8_t r[8], uint8_t a[8]) {{ int k = 0, j = 0;\n{statement} }}")


@pytest.mark.parametrize(
    "statement",
    [
        "r[0] = join(next(a, &k), next(a, &k));",
        "r[0] = next_again(a, &k) - next(a, &k);",
        "r[0] = next(a, &k) + k;",
        "r[k] = next(a, &k);",
        "r[0] = r[1] + clear(r);",
        "r[0] = join(k += 1, next(a, &k));",
    ],
)
def test_operands_that_disturb_each_other_are_refused(statement):
    with pytest.raises(CompileError, match=r"k.c:10: a call changes '[kr]' while another operand uses it"):
        compile_statement(statement)


@pytest.mark.parametrize(
    "statement",
    [
        "r[0] = join(next(a, &k), next(a, &j));",
        "r[0] = peek(a, &k) + peek(a, &k);",
        "r[0] = next(a, &k) && next(a, &k);",
        "r[0] = next(a, &k) ? next(a, &k) : 0;",
        "r[5] = clear(r);",
        "r[1] += clear(r);",
        "k = next(a, &k); r[0] = k;",
    ],
)
def test_operands_in_a_fixed_order_or_apart_are_taken(statement):
    assert compile_statement(statement).top.function == "top"
