"""The AES-256 counter-mode generator behind NIST's known-answer files."""

from __future__ import annotations

from collections.abc import Iterable

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

SEED_BYTES = 48
_KEY_BYTES = 32
_BLOCK_BYTES = 16


class NistDrbg:
    def __init__(self, seed: bytes) -> None:
        self._key, self._counter = bytes(_KEY_BYTES), 0
        self._update(seed)

    def randombytes(self, count: int) -> bytes:
        output = self._blocks(count)
        self._update(bytes(SEED_BYTES))
        return output

    def draw(self, calls: Iterable[int]) -> bytes:
        """Several calls, concatenated. Two calls of 32 bytes differ from one of 64."""
        return b"".join(map(self.randombytes, calls))

    def _blocks(self, count: int) -> bytes:
        first = ((self._counter + 1) % 2**128).to_bytes(_BLOCK_BYTES)
        self._counter += -(-count // _BLOCK_BYTES)
        return Cipher(algorithms.AES(self._key), modes.CTR(first)).encryptor().update(bytes(count))

    def _update(self, data: bytes) -> None:
        state = bytes(a ^ b for a, b in zip(self._blocks(SEED_BYTES), data, strict=True))
        self._key, self._counter = state[:_KEY_BYTES], int.from_bytes(state[_KEY_BYTES:])
