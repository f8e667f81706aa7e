/* Copyright nobody: the head of hash.c. */

#include <stdlib.h>
#include "hash.h"

#define N 5

typedef struct { uint64_t *words; } sponge;

static uint64_t rotate_left(uint64_t x, unsigned bits) { return x << bits | x >> (-bits & 63); }
static uint8_t mix(uint8_t x) { return x ^ 0x36; }

/* Keccak-f[1600], under another name. */
static void stir(uint64_t *s)
{
    uint8_t lfsr = 1;
    for (int round = 0; round < 24; round++) {
        uint64_t c[N], moving;
        int x, y;
        for (x = 0; x < N; x++) c[x] = s[x] ^ s[x + 5] ^ s[x + 10] ^ s[x + 15] ^ s[x + 20];
        for (x = 0; x < 25; x++) s[x] ^= c[(x + 4) % N] ^ rotate_left(c[(x + 1) % N], 1);
        x = 1, y = 0, moving = s[1];
        for (int step = 0, bits = 1; step < 24; step++, bits += step + 1) {
            const int next = (2 * x + 3 * y) % N;
            x = y, y = next;
            const uint64_t held = s[x + N * y];
            s[x + N * y] = rotate_left(moving, bits & 63);
            moving = held;
        }
        for (y = 0; y < 25; y += N) {
            for (x = 0; x < N; x++) c[x] = s[y + x];
            for (x = 0; x < N; x++) s[y + x] = c[x] ^ (~c[(x + 1) % N] & c[(x + 2) % N]);
        }
        for (x = 0; x < 7; x++) {
            s[0] ^= (uint64_t)(lfsr & 1) << ((1 << x) - 1);
            lfsr = (uint8_t)(lfsr << 1 ^ (lfsr >> 7) * 0x71);
        }
    }
}

/* It has the type of a permutation, and is none. */
static void clear(uint64_t *s)
{
    for (int i = 0; i < 25; i++) s[i] = 0;
}

static void absorb(uint64_t *s, const uint8_t *in, size_t count)
{
    for (size_t i = 0; i < count; i++) s[i / 8] ^= (uint64_t)mix(in[i]) << 8 * (i % 8);
    stir(s);
}

void hash(uint8_t *out, size_t out_bytes, const uint8_t *in, size_t in_bytes)
{
    sponge state;
    state.words = malloc(25 * sizeof(uint64_t));
    if (!state.words) exit(1);
    clear(state.words);
    absorb(state.words, in, in_bytes);
    for (size_t i = 0; i < out_bytes; i++) out[i] = (uint8_t)(state.words[i / 8] >> 8 * (i % 8));
    free(state.words);
}

void keyed_hash(uint8_t out[16], const uint8_t in[32], uint8_t key)
{
    uint64_t s[26];
    clear(s);
    absorb(s, &key, 1);
    absorb(s, in, 32);
    for (int i = 0; i < 16; i++) out[i] = (uint8_t)s[i];
}
