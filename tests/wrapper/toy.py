"""A core of commands that compiles in a moment, with its answers from Python. It is no cryptography."""

import random
from dataclasses import replace

from dse.kernel import Argument, Case, Kernel
from dse.service import Held, Level, Part, Service, Status, reply

SIZES = {"keygen": {"coins": 32, "pk": 21, "sk": 32}, "sign": {"rnd": 3, "sig": 77, "ctx": 255}}
SERVICE = Service("signature", ("keygen", "sign"), (Level("toy", 2, SIZES),), "shake_256", 32, 0)
SOURCE = """\
#include <stdint.h>
static const uint8_t TAKES[16] = {0, 0, 32, 32, 0, 0, 32, 0, 67};
static const uint8_t GIVES[16] = {0, 0, 21, 21, 32, 0, 0, 64, 77};

uint32_t toy(uint8_t command, uint8_t level, uint8_t held, uint8_t part, uint16_t length,
             uint8_t data[4096], uint8_t key[32])
{
    #pragma HLS ARRAY_RESHAPE variable=data cyclic factor=WORD
    #pragma HLS ARRAY_RESHAPE variable=key cyclic factor=WORD
    #pragma HLS INTERFACE ap_memory port=data storage_type=ram_s2p
    #pragma HLS INTERFACE ap_memory port=key storage_type=ram_s2p
    static uint32_t sum;
    const int most = part & 1 ? 2040 : 2008, fills = command == 2 || command == 3 || command == 6;
    const uint32_t same = (uint32_t)held << 8;
    if (command == 0 || command == 5 || command > 8) return same | 1;
    if (command != 1 && level != 2) return same | 2;
    if (command != 7 ? length != TAKES[command] : part & 2 ? length != most : length > most) return same | 3;
    if (command != 1 && !fills && !(held & 56)) return same | 4;
    if (command == 4 && !(held & 64)) return same | 6;
    if (command == 6 && data[0] == 255) return same | 5;
    sum = part & 1 ? sum : 0;
    for (int i = 0; i < length; i++) {
        #pragma HLS PIPELINE
        sum = (sum << 5) + sum + data[i] + 1;
    }
    for (int i = 0; i < (fills || command == 1 ? 32 : 0); i++) key[i] = fills ? data[i] : 0;
    const uint8_t gives = part & 2 ? 0 : GIVES[command];
    for (int i = 0; i < gives; i++) data[i] = key[i & 31] ^ (command == 4 ? 0 : sum >> 8 * (i & 3));
    return (command == 1 ? 0 : fills ? (command == 2 ? 80 : 16) << 8 : same) | (uint32_t)gives << 16;
}
"""


def response(name, packet, key):
    total = 0
    for byte in packet:
        total = (33 * total + byte + 1) % 2**32
    size = sum(SERVICE.levels[0].response(SERVICE.commands[name]).values())
    return bytes(key[at % 32] ^ total.to_bytes(4, "little")[at % 4] for at in range(size))


def calls(name, packet, key=b""):
    """With a sealed `key`, if any."""
    command, before = SERVICE.commands[name], Held(secret=2 * bool(key))
    after = Held(0, 2, command.is_export) if command.fills else before
    answer = response(name, packet, packet if command.fills else key)
    for part, piece in SERVICE.parts(packet) if command.streams else [(Part.WHOLE, packet)]:
        given = b"" if Part.HAS_LATER in part else answer
        scalars = {"command": command.code, "level": 2, "held": before.byte, "part": part}
        inputs = {each: bytes([value]) for each, value in scalars.items()}
        inputs |= {"length": len(piece).to_bytes(2, "little"), "data": piece, "key": key}
        expected = {"data": given, "key": packet if command.fills else key}
        yield Case(name, inputs, expected, reply(Status.OK, after, len(given)))


def toy(word=8):
    """Its workload signs a message of 30 bytes with a context of 5."""
    chance = random.Random(1)
    key = b"\1" + chance.randbytes(31)
    workload = (
        *calls("keygen", chance.randbytes(32)),
        *calls("mu_to_sign", b"\0\5" + chance.randbytes(35), key),
        *calls("sign", chance.randbytes(67), key),
    )
    (keyless,) = calls("sign", bytes(67), key)
    keyless = replace(keyless, inputs=keyless.inputs | {"held": b"\0"}, expected={}, returns=Status.NO_KEY)
    gate = (
        *workload,
        *calls("load_secret_key", key),
        *calls("mu_to_sign", chance.randbytes(4100), key),
        keyless,
    )
    arguments = (
        *(Argument(name, "uint8_t", None, "in") for name in ("command", "level", "held", "part")),
        Argument("length", "uint16_t", None, "in"),
        Argument("data", "uint8_t", SERVICE.data_bytes, "inout"),
        Argument("key", "uint8_t", SERVICE.key_bytes, "inout"),
    )
    sources = {"toy.c": SOURCE.replace("WORD", str(word))}
    return Kernel("toy", sources, arguments, "uint32_t", gate, workload, service=SERVICE)
