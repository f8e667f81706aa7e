#include <stdint.h>
void top(int16_t r[16], const int16_t zetas[8])
{
    unsigned len, start, j, k = 1;
    here: for (len = 8; len >= 2; len >>= 1) {
        blocks: for (start = 0; start < 16; start = j + len) {
            const int16_t zeta = zetas[k++];
            pairs: for (j = start; j < start + len; j++) {
                int16_t t = zeta * r[j + len]; /* The twiddle. */
                r[j + len] = r[j] - t;
                r[j] = r[j] + t;
            }
        }
    }
}
