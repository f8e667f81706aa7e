#include <stdint.h>
#define N 6
void top(uint16_t r[2 * N], const uint16_t a[N], const uint16_t b[N])
{
    here: for (int i = 0; i < N; i++) {
        row: for (int j = 0; j < N; j++) {
            r[i + j] += a[i] * (uint32_t)b[j];
        }
    }
}
