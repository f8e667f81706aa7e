#include <stdint.h>
void top(int16_t r[16], int16_t s[32])
{
    layers: for (int len = 8; len >= 4; len >>= 1) {
        here: for (int j = 0; j < len; j++) {
            r[j + len] += r[j];
            s[j + len / 2] += s[j];
        }
    }
}
