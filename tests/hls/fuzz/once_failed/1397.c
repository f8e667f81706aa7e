#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#define MACRO0 (202 + 1)
typedef int64_t word1;
static const int8_t LIMIT2 = 66;
#include <stdlib.h>
typedef struct { uint32_t low; uint8_t high[2]; } halves;
static halves swapped(halves h) { return (halves){.high[1] = h.low, .low = h.high[0]}; }
static uint32_t twice(uint32_t x) { return 2 * x + 1; }
static uint32_t stirred(uint32_t x) { for (int i = 0; i < 2; i++) x ^= x >> 3; return x; }
static uint32_t apply(uint32_t (*step)(uint32_t), uint32_t x) { return step(x) ^ (*step)(5); }
static uint32_t halve(uint32_t x, int n) {
    return n < 2 ? x + n : halve(x, n / 2) ^ halve(x >> 1, n - n / 2);
}
static uint32_t spread(uint32_t x, int n) {
    uint8_t t[n + 1];
    for (int i = 0; i <= n; i++) t[i] = x >> i;
    return t[x % sizeof t];
}
static uint32_t byte_or(const void *p, int at, uint32_t other) {
    return p ? ((const uint8_t *)p)[at] : other;
}
static uint16_t unwritten[4] = {3, 500, 7, 9000};
static int8_t f4(uint16_t x3) {
    uint32_t digest = x3;
    {
        int32_t *block5 = malloc(4 * sizeof *block5); if (!block5) exit(1);
        memset(block5, 0, 4 * sizeof *block5);
        digest += memcmp((char *)block5 + (2), (const char *)block5, 9) < 0;
        memmove((char *)block5 + (2), (const char *)block5 + 0, 9);
        block5[(block5[0] & 3)] ^= ((block5[0] | digest) / 701);
        digest = (digest << 5 | digest >> 27) ^ (uint32_t)block5[(block5[0] & 3)];
        free(block5);
    }
    return (x3 - x3) ^ digest ^ digest >> 16;
}
static uint32_t f8(int32_t *x6, int16_t x7) {
    uint32_t digest = x7;
    const uint32_t n10 = (x6[0] & 7); uint32_t i9 = 0;
    loop11: for (; i9 < 8 && !(((size_t)digest & 7) == 5); i9++) {
#pragma HLS UNROLL factor=2
#pragma HLS PIPELINE II=3
#pragma HLS LOOP_TRIPCOUNT min=0 max=8
        x6[(x6[(i9 + 3) % 6] & 0) + 5] -= (((uint32_t)x7 << (i9 & 7)) << 8);
    }
    if (i9 > 0x80000000u) {
        int8_t v12 = f4((-(uint32_t)x6[5]));
        digest = (digest << 5 | digest >> 27) + (uint32_t)v12;
    }
    else if (((x7 & 64) == 0) || ((((i9 & 64) == 0) || (digest > x6[0])) && ((x6[0] >> 6) <= 0))) {
        int8_t v13 = f4((uint8_t)x7);
        x6[3] += (((uint32_t)x6[0] - x7) << 6);
    }
    else {
        union { struct { uint16_t x[3]; uint8_t y, z; uint64_t w; } s; int16_t a[8]; uint64_t b[2]; } u14 = {.a = {x6[((uint8_t)x6[2] % 6) + 0], x7}};
        u14.s.z ^= u14.s.w + (uint32_t)i9;
        for (int8_t i15 = 12; i15 >= 0; i15 -= 2) {
#pragma HLS PIPELINE
            u14.a[(i15 + 2) % 8] = ((x7 - digest) >> 1);
            u14.a[(i15 + 3) % 8] *= ((i15 * u14.b[(i15 + 1) % 2]) ^ (((((digest ^ digest) < x7) && (digest > 0x80000000u)) || (i15 > 6)) ? 0xffffffffu : u14.a[2]));
        }
        for (unsigned k16 = 0; k16 <= 7; k16++) digest = (digest << 5 | digest >> 27) + (uint32_t)u14.a[k16];
        for (unsigned k17 = 0; k17 <= 1; k17++) digest = (digest << 5 | digest >> 27) ^ (uint32_t)(u14.b[k17] ^ u14.b[k17] >> 32);
    }
    x7 -= ((uint32_t)((*(x6 + (5))) >> 5) * ((((x6[5] < 0) || ((x6[5] & 64) == 0)) || (((uint32_t)x6[3] - x6[3]) <= x7)) ? x6[5] : x6[0]));
    return (x6[0] & x7) ^ digest ^ digest >> 16;
}
uint16_t top(uint16_t x18, int32_t x19[8], int64_t x20, const int32_t x21[6]) {
#pragma HLS ALLOCATION function instances=f4 limit=1
    uint32_t digest = x19[4];
    int32_t a22[20];
#pragma HLS ARRAY_PARTITION variable=a22 block factor=2
#pragma HLS BIND_STORAGE variable=a22 type=ram_t2p impl=uram
    for (unsigned k23 = 0; k23 <= 19; k23++) a22[k23] = (digest + (k23 * 37)); // fills a22
    f8(a22 + (4), x18);
    int8_t v24 = f4(x18);
    digest += memcmp((char *)x19 + (4), (const char *)x19, 1) < 0;
    memmove((char *)x19 + (4), (const char *)x19 + 1, 1);
    uint32_t v25 = f8(&x19[(x20 & 0) + 0], v24);
    uint32_t v26 = f8(&a22[((uint8_t)digest % 15)], x20);
    int32_t a27[16];
#pragma HLS ARRAY_PARTITION variable=a27 cyclic factor=3
    for (unsigned k28 = 0; k28 <= 15; k28++) a27[k28] = ((v24 >> 2) + (k28 * 37)); // fills a27
    for (uint8_t i29 = 0; i29 < 6; i29++) {
        for (size_t i30 = 0; i30 < 3; i30++) {
#pragma HLS UNROLL
            if (3 * i29 + i30 < 16) a27[3 * i29 + i30] ^= (x21[2 * i30] & v26);
        }
    }
    int32_t a31[13];
#pragma HLS ARRAY_PARTITION variable=a31 cyclic factor=2
    for (unsigned k32 = 0; k32 <= 12; k32++) a31[k32] = ((k32 | 64366) + (k32 * 37)); // fills a31
    for (uint16_t i33 = 0; i33 < 7; i33++) {
        for (uint8_t i34 = 0; i34 < 2; i34++) {
#pragma HLS UNROLL
            if (2 * i33 + i34 < 13) a31[2 * i33 + i34] ^= ((!((((uint32_t)v24 + x19[3 * i34]) <= a31[i34]) >= 1)) ? i33 : i33);
        }
    }
    int8_t v35 = f4(((uint32_t)a27[7] << 16));
    for (int i36 = 0; i36 < 2; i36++) {
        x19[5 + i36] = v25;
        (*(a31 + (2 * i36))) %= 3329;
    }
    digest = digest * 33 ^ (uint32_t)v24;
    digest = digest * 33 + (uint32_t)v25;
    digest = digest * 33 + (uint32_t)v35;
    for (unsigned k37 = 0; k37 <= 19; k37++) digest = digest * 33 + (uint32_t)a22[k37];
    for (unsigned k38 = 0; k38 <= 15; k38++) digest = digest * 33 ^ (uint32_t)a27[k38];
    for (unsigned k39 = 0; k39 <= 12; k39++) digest = (digest << 5 | digest >> 27) ^ (uint32_t)a31[k39];
    return ((uint32_t)a27[6] << 21) ^ digest ^ digest >> 16;
}
// settings: {"seed": 1397, "arguments": [{"name": "x18", "ctype": "uint16_t", "length": null, "direction": "in"}, {"name": "x19", "ctype": "int32_t", "length": 8, "direction": "inout"}, {"name": "x20", "ctype": "int64_t", "length": null, "direction": "in"}, {"name": "x21", "ctype": "int32_t", "length": 6, "direction": "in"}], "return_type": "uint16_t", "part": "xcku5p-ffvb676-2-e", "clock_ns": 10.0, "auto_pipeline": false}
