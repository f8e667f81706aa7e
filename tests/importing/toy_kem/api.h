#ifndef TOY_API_H
#define TOY_API_H
#include <stdint.h>

#define TOY_KEM_CRYPTO_PUBLICKEYBYTES 32
#define TOY_KEM_CRYPTO_SECRETKEYBYTES (16 + TOY_KEM_CRYPTO_PUBLICKEYBYTES)
#define TOY_KEM_CRYPTO_CIPHERTEXTBYTES 32
#define TOY_KEM_CRYPTO_BYTES 16

int TOY_KEM_crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int TOY_KEM_crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int TOY_KEM_crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);
#endif
