// A chain of additions becomes a tree.
#include <stdint.h>

uint32_t top(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return a + b + c + d;
}
