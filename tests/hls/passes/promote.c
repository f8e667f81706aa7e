// An element that is set before a pipeline, and summed in it, is stored once afterwards.
#include <stdint.h>

void top(uint8_t sum[8], const uint8_t a[8])
{
    sum[0] = 1;
    add: for (int i = 0; i < 8; i++) {
#pragma HLS PIPELINE II=1
        sum[0] ^= a[i];
    }
}
