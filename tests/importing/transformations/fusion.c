#include <stdint.h>
void top(uint16_t r[9], uint16_t s[8], const uint16_t a[8])
{
    here: for (int i = 0; i < 8; i++) {
        const uint16_t t = a[i] + 1;
        r[i] = t;
    }
    second: for (int i = 0; i < 8; i++) {
        const uint16_t t = r[i] >> 1;
        s[i] = t;
    }
    reads_ahead: for (int i = 0; i < 8; i++) {
        s[i] += r[i + 1];
    }
}
