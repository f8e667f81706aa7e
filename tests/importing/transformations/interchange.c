#include <stdint.h>
void top(uint16_t r[8], const uint16_t a[4], const uint16_t b[5])
{
    here: for (int i = 0; i < 4; i++) {
        row: for (int j = 0; j < 5; j++) {
            r[i + j] += a[i] ^ b[j];
        }
    }
}
