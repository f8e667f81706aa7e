#include <string.h>
#include "api.h"
#include "hash.h"

#define N 16
#define SEED_BYTES (2 * 8)
#define COPY(to, from) memcpy(to, from, SEED_BYTES)

typedef struct { uint8_t coeffs[2 * N]; } poly;

static const uint8_t OFFSETS[2][2] = {{1, 2}, {3, 4}};

static uint8_t mix(uint8_t x) { return x + OFFSETS[x & 1][1]; }

/* Schoolbook, with {{ braces }} and {% such %} in its comment. */
static void product(poly *r, const uint8_t *a, const uint8_t *b)
{
    memset(r->coeffs, 0, 2 * N);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            r->coeffs[i + j] += a[i] * b[j];
}

static void mask(poly *r, const uint8_t *pk, const uint8_t *nonce)
{
    product(r, pk, nonce);
    for (int i = 0; i < N; i++) r->coeffs[i] = mix(r->coeffs[i] - r->coeffs[i + N]);
}

static void draw(uint8_t *seed) { randombytes(seed, SEED_BYTES); }

int TOY_KEM_crypto_kem_keypair(uint8_t *pk, uint8_t *sk)
{
    uint8_t seed[SEED_BYTES];
    draw(seed);
    hash(pk, 32, seed, SEED_BYTES);
    while (seed[0] & 1) { /* A secret decides this. */
        seed[0] >>= 1;
    }
    COPY(sk, seed);
    memcpy(sk + SEED_BYTES, pk, 32);
    return 0;
}

int TOY_KEM_crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    uint8_t m[32], nonce[SEED_BYTES];
    poly pad;
    draw(m);
    draw(nonce);
    mask(&pad, pk, nonce);
    for (int i = 0; i < N; i++) ct[i] = m[i] ^ pad.coeffs[i];
    COPY(ct + N, nonce);
    hash(m + N, N, pk, 32);
    keyed_hash(ss, m, 7);
    return 0;
}

int TOY_KEM_crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    uint8_t m[32];
    poly pad;
    mask(&pad, sk + SEED_BYTES, ct + N);
    for (int i = 0; i < N; i++) m[i] = ct[i] ^ pad.coeffs[i];
    hash(m + N, N, sk + SEED_BYTES, 32);
    keyed_hash(ss, m, 7);
    return 0;
}
