from dse.backends.vitis.backend import VitisBackend
from dse.backends.vitis.rewrites import rewritten_kernel
from dse.kernel import Argument, Case, Kernel
from tests.support.doubles.kernels import job

C = """#include <stdint.h>
#include <stdlib.h>
int top(uint32_t n)
{
    int *p = malloc(SIZE); // Scratch.
    for (*p = 0; n; n /= 2) ++*p;
    n = *p;
    free(p);
    return n;
}
"""


def kernel(size):
    case = Case("five", {"n": (5).to_bytes(4, "little")}, {}, 3)
    return Kernel(
        "top", {"k.c": C.replace("SIZE", size)}, (Argument("n", "uint32_t", None, "in"),), gate=(case,)
    )


def test_vitis_gets_c_with_no_heap_and_with_its_trip_counts():
    text = VitisBackend().export_files(job(kernel("4")))["src/k.c"]
    assert "int *p = p_block; // Scratch." in text and "free" not in text
    assert "LOOP_TRIPCOUNT min=3 max=3" in text


def test_what_cannot_be_rewritten_is_left_with_a_warning():
    unchanged, (warning,) = rewritten_kernel(kernel("n"))
    assert unchanged == kernel("n") and warning.startswith("k.c:5: the size of this malloc has no bound")
