// A load that is the same in every iteration comes before the loop.
#include <stdint.h>

void top(uint8_t r[8], const uint8_t key[8])
{
    mask: for (int i = 0; i < 8; i++)
        r[i] ^= key[3];
}
