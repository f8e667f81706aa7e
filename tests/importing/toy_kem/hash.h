#include <stddef.h>
#include <stdint.h>

#define randombytes toy_randombytes
int randombytes(uint8_t *out, size_t count);
void hash(uint8_t *out, size_t out_bytes, const uint8_t *in, size_t in_bytes);
void keyed_hash(uint8_t out[16], const uint8_t in[32], uint8_t key);
