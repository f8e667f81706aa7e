#include <stdint.h>
void top(uint16_t r[32], const uint16_t a[8])
{
    here: for (int i = 0; i < 8; i++) {
        r[i] += a[i];
        r[i + 8] -= a[i];
        /* The upper half. */
        r[i + 16] ^= a[i];
        r[i + 24] = r[i];
    }
}
