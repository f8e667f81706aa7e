"""What a user does with either driver. `record` is one of NIST's, which is held to the published digest."""

import hashlib
from contextlib import contextmanager
from ctypes import byref, c_size_t
from itertools import pairwise

import pytest
from dilithium_py.ml_dsa import ML_DSA_44

from dse.verify.drbg import NistDrbg
from dse.verify.values import flipped

_SHA256 = bytes.fromhex("0609608648016503040201")


@contextmanager
def refused(status):
    with pytest.raises(Exception) as caught:
        yield
    if not hasattr(caught.value, "status"):
        raise caught.value
    assert caught.value.status == status


def nist_kem(core, record):
    core.randombytes = NistDrbg(record["seed"]).randombytes
    assert core.crypto_kem_keypair() == (record["pk"], record["sk"])
    assert core.crypto_kem_enc(record["pk"]) == (record["ct"], record["ss"])
    assert core.crypto_kem_dec(record["ct"], record["sk"]) == record["ss"]
    assert core.held == (0, 0, False)


def sealed_kem(core, record):
    assert core.keygen(record["keygen_coins"], sealed=True) == record["pk"]
    assert core.held == (0, core.level, False)
    with refused("SEALED"):
        core.read_secret_key()
    with refused("KEY_HELD"):
        core.crypto_kem_dec(record["ct"], record["sk"])
    with refused("BAD_LENGTH"):
        core.dec(record["ct"][:-3])
    assert core.dec(record["ct"]) == record["ss"] and core.cycles > 0
    core.erase()
    with refused("NO_KEY"):
        core.dec(b"\1" * len(record["ct"]))


def nist_signature(core, record):
    core.randombytes = NistDrbg(record["seed"]).randombytes
    assert core.crypto_sign_keypair() == (record["pk"], record["sk"])
    signed = record["sig"] + record["m"]
    assert core.crypto_sign(record["m"], record["sk"]) == signed
    assert core.held == (0, 0, False)
    assert core.crypto_sign_open(signed, record["pk"]) == record["m"]


def forgeries(core, record):
    sig, message, pk = record["sig"], record["m"], record["pk"]
    core.crypto_sign_verify(sig, message, pk)
    with refused("BAD_SIGNATURE"):
        core.crypto_sign_open(sig + flipped(message, 0, 1), pk)
    for short in (sig[:-1], b""):
        with refused("BAD_LENGTH"):
            core.crypto_sign_open(short, pk)
        with refused("BAD_LENGTH"):
            core.crypto_sign_verify(short, message, pk)


def message_in_pieces(core, record):
    """Of ML-DSA-44. The pieces end inside beats, and the message is longer than two of the core's parts."""
    message = hashlib.shake_128(b"message").digest(4200)
    ends = (0, 0, 1, 3, 8, 16, 33, 2050, 4199, 4200)
    pieces = [message[start:end] for start, end in pairwise(ends)]
    sig = ML_DSA_44.sign(record["sk"], message, b"context", deterministic=True)
    core.load_public_key(record["pk"])
    core.verify(sig, iter(pieces), b"context")
    return pieces, sig


def interfaces(core, record):
    """Of ML-DSA-44, against another implementation."""
    pieces, sig = message_in_pieces(core, record)
    sk, rnd, digest = record["sk"], bytes(range(32)), hashlib.sha256(b"message").digest()
    assert core.crypto_sign_signature(b"", sk) != core.crypto_sign_signature(b"", sk)
    core.crypto_sign_verify(core.crypto_sign_signature(b"m", sk, b"c"), b"m", record["pk"], b"c")
    core.load_secret_key(sk)
    core.load_public_key(record["pk"])
    assert core.sign(iter(pieces), b"context", rnd=bytes(32)) == sig
    with refused("BAD_SIGNATURE"):
        core.verify(sig, iter(pieces), b"another")
    for message, options, formatted in (
        (b"", {"internal": True}, b""),
        (digest, {"prehash": "SHA2-256", "context": b"c" * 255}, b"\1\xff" + b"c" * 255 + _SHA256 + digest),
    ):
        sig = ML_DSA_44._sign_internal(sk, formatted, rnd)
        assert core.sign(message, rnd=rnd, **options) == sig
        core.verify(sig, message, **options)
    mu = ML_DSA_44.prehash_external_mu(record["pk"], b"message")
    sig = core.sign_mu(mu)
    assert ML_DSA_44.verify(record["pk"], b"message", sig)
    core.verify_mu(sig, mu)


@contextmanager
def impatient(core, packets):
    """The C driver's `wait` gives up, once so many packets have been sent."""
    send, patience, sent = core.bus.send, core.patience, []

    def counted(packet):
        send(packet)
        sent.append(packet)
        core.patience = 1 if len(sent) > packets else patience

    core.bus.send = counted
    with refused("TIMEOUT"):
        yield
    core.bus.send, core.patience = send, patience


def timeout_in_nists_api(core, record):
    with impatient(core, 1):
        core.crypto_kem_dec(record["ct"], record["sk"])
    with refused("NO_KEY"):
        core.dec(record["ct"])
    with impatient(core, 0):
        core.crypto_kem_keypair()
    assert core.crypto_kem_dec(record["ct"], record["sk"]) == record["ss"]


def abandoned_request(core, record):
    coins = record["keygen_coins"]
    core.keygen(coins, sealed=True)
    for sent in (len(coins), len(coins) - 1, len(coins) - 64):
        core.call("pqc_begin", 2, core.level)
        core.call("pqc_send", bytes(sent), c_size_t(sent))
        assert core.dec(record["ct"]) == record["ss"]


def another_program_opens(core, record):
    """After one that stopped before a response, inside a packet, or after a call of NIST's API."""
    with impatient(core, 0):
        core.keygen(record["keygen_coins"], sealed=True)
    core.call("open", byref(core.port))
    assert core.dec(record["ct"]) == record["ss"]
    core.call("pqc_begin", 2, core.level)
    core.call("pqc_send", bytes(16), c_size_t(16))
    core.call("open", byref(core.port))
    assert core.dec(record["ct"]) == record["ss"]
    core.crypto_kem_enc(record["pk"])
    core.call("open", byref(core.port))
    with refused("NO_KEY"):
        core.enc()


RECOVERIES = timeout_in_nists_api, abandoned_request, another_program_opens
