"""The state of SHAKE256 in the middle of a message, which hashlib does not show (FIPS 202)."""

from __future__ import annotations

import struct

_RATE, _STATE = 136, struct.Struct("<25Q")


def _rotated(lane: int, bits: int) -> int:
    return (lane << bits % 64 | lane >> -bits % 64) & (1 << 64) - 1


def _permuted(state: bytes) -> bytes:
    lanes, register = list(_STATE.unpack(state)), 1
    for _ in range(24):
        parity = [lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20] for x in range(5)]
        effect = [parity[x - 1] ^ _rotated(parity[(x + 1) % 5], 1) for x in range(5)]
        moved, x, y = [lanes[0] ^ effect[0]] * 25, 1, 0
        for step in range(1, 25):
            lane, x, y = lanes[x + 5 * y] ^ effect[x], y, (2 * x + 3 * y) % 5
            moved[x + 5 * y] = _rotated(lane, step * (step + 1) // 2)
        lanes = [
            moved[row + x] ^ ~moved[row + (x + 1) % 5] & moved[row + (x + 2) % 5]
            for row in range(0, 25, 5)
            for x in range(5)
        ]
        for bit in range(7):
            lanes[0] ^= (register & 1) << (1 << bit) - 1
            register = register << 1 ^ (register >> 7) * 0x171
    return _STATE.pack(*lanes)


def shake256_state(absorbed: bytes) -> bytes:
    """Each whole block has been permuted, and the bytes after those are only added."""
    state = bytes(_STATE.size)
    for start in range(0, len(absorbed), _RATE):
        block = absorbed[start : start + _RATE]
        added = int.from_bytes(state, "little") ^ int.from_bytes(block, "little")
        state = added.to_bytes(_STATE.size, "little")
        state = _permuted(state) if len(block) == _RATE else state
    return state
