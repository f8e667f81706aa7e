"""The exported drivers, unchanged. The C one gets the Python one's methods, so that both take the same tests.

A bus has read, write, send and receive, which move a register or a whole packet, and pause.
"""

import contextlib
import ctypes
import importlib.util
import json
import os
import re
import subprocess
from ctypes import CFUNCTYPE, byref, c_int, c_size_t, c_uint32, c_ulong, c_ulonglong, c_void_p

from dse.system.compilers import c_compiler

STRICT = ["-std=c99", "-O1", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]
_GUARD = b"\xc3" * 16
_CALLBACKS = {
    "read": CFUNCTYPE(c_uint32, c_void_p, c_uint32),
    "write": CFUNCTYPE(None, c_void_p, c_uint32, c_uint32),
    "send": CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t, c_int),
    "receive": CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t),
    "randombytes": CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t),
    "wait": CFUNCTYPE(c_int, c_void_p, c_ulong, c_int),
}


def python_driver(folder):
    spec = importlib.util.spec_from_file_location("driver", folder / "driver.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def build_c_driver(folder):
    """With no library at all. Each function of api.h is there for each level, as in crypto_kem_enc_3."""
    name = next(folder.glob("*_self_test.c")).name.removesuffix("_self_test.c")
    sources = sorted(folder.glob("*.c"))
    work = folder / "build"
    work.mkdir(exist_ok=True)
    api = (folder / "api.h").read_text() if (folder / "api.h").exists() else ""
    for level in re.findall(r"CRYPTO_LEVEL == (\d)", api):
        lines = [f'#include "{name}.h"', "#define static", "#define inline", f"#define CRYPTO_LEVEL {level}"]
        lines += [f"#define {each} {each}_{level}" for each in re.findall(r"inline int (\w+)", api)]
        sources.append(work / f"api_{level}.c")
        sources[-1].write_text("\n".join([*lines, '#include "api.h"\n']))
    alone = ["-ffreestanding", "-fno-stack-protector", "-nostdlib", "-Wl,--no-undefined", "-shared", "-fPIC"]
    subprocess.run(
        [c_compiler(), *STRICT, *alone, "-I", folder, *sources, "-o", work / "driver.so"], check=True
    )


class Refused(Exception):
    def __init__(self, status):
        super().__init__(status)
        self.status = status


class _Port(ctypes.Structure):
    _fields_ = (("user", c_void_p), *_CALLBACKS.items())


class _State(ctypes.Structure):
    _fields_ = (("port", _Port), ("nist_status", c_int), ("rest", ctypes.c_uint64 * 16))


class _Keys(ctypes.Structure):
    _fields_ = (("public", ctypes.c_uint), ("secret", ctypes.c_uint), ("secret_may_be_read", c_int))


class _Output:
    def __init__(self, size, start=b""):
        self._as_parameter_ = ctypes.create_string_buffer(
            start.ljust(size, b"\0") + _GUARD, size + len(_GUARD)
        )

    @property
    def value(self):
        assert self._as_parameter_.raw.endswith(_GUARD), "the driver wrote past an output's end"
        return self._as_parameter_.raw.removesuffix(_GUARD)


def _counted(content):
    return bytes(content), c_size_t(len(content))


class CDriver:
    def __init__(self, folder, bus, patience=100_000):
        self.bus, self.patience, self.randombytes = bus, patience, os.urandom
        self.description = json.loads((folder / "core.json").read_text())
        self.level = self.description["usual_level"]
        self.name = next(folder.glob("*_self_test.c")).name.removesuffix("_self_test.c")
        self.library = ctypes.CDLL(str(folder / "build/driver.so"))
        self.library.pqc_status_name.restype, self.library.pqc_held.restype = ctypes.c_char_p, _Keys
        self._header = (folder / "pqc_core.h").read_text()
        self._packet, self._errors, self.state = b"", [], _State()
        self.handle = byref(self.state)
        self.port = _Port(
            None, *(kind(self._guarded(getattr(self, f"_{name}"))) for name, kind in _CALLBACKS.items())
        )
        self.call("open", byref(self.port))

    def _guarded(self, callback):
        """An OSError is the port's own failure. Any other would be lost inside ctypes."""

        def guarded(_, *arguments):
            try:
                return callback(*arguments) or 0
            except BaseException as error:
                self._errors += [] if isinstance(error, OSError) else [error]
                return 1

        return guarded

    def _read(self, offset):
        return self.bus.read(offset)

    def _write(self, offset, value):
        self.bus.write(offset, value)

    def _send(self, piece, length, is_last):
        assert length and (is_last or length % self.description["beat_bytes"] == 0)
        self._packet += ctypes.string_at(piece, length)
        if is_last:
            packet, self._packet = self._packet, b""
            self.bus.send(packet)

    def _receive(self, place, length):
        packet = self.bus.receive()
        assert len(packet) == length
        if place:
            ctypes.memmove(place, packet, length)

    def _randombytes(self, place, length):
        ctypes.memmove(place, self.randombytes(length), length)

    def _wait(self, polls, for_answer):
        self.bus.pause()
        return polls >= self.patience or bool(self._errors)

    def _checked(self, status):
        if self._errors:
            raise self._errors.pop()
        if status:
            raise Refused(self.library.pqc_status_name(status).decode())

    def call(self, function, *arguments):
        name = function if function.startswith("pqc_") else f"{self.name}_{function}"
        if not hasattr(self.library, name):
            raise Refused("BAD_COMMAND")
        self._checked(getattr(self.library, name)(self.handle, *arguments))

    def _nist(self, function, *arguments):
        if not hasattr(self.library, name := f"{function}_{self.level}"):
            raise Refused("BAD_COMMAND")
        assert getattr(self.library, name)(*arguments) == -bool(self.state.nist_status)
        self._checked(self.state.nist_status)

    def size(self, field):
        return self.description["levels"][str(self.level)]["sizes"][field]

    def _gives(self, fields, call):
        outputs = [_Output(self.size(field)) for field in fields.split()]
        call(*outputs)
        return tuple(each.value for each in outputs) if len(outputs) > 1 else outputs[0].value

    def _command(self, function, fields, *inputs):
        return self._gives(fields, lambda *outputs: self.call(function, self.level, *outputs, *inputs))

    @property
    def held(self):
        keys = self.library.pqc_held(self.handle)
        return keys.public, keys.secret, bool(keys.secret_may_be_read)

    @property
    def cycles(self):
        return self.library.pqc_cycles(self.handle)

    def self_test(self):
        self.call("self_test")

    def erase(self):
        self.call("erase")

    def keygen(self, coins=None, *, sealed=False):
        return self._command("keygen_sealed" if sealed else "keygen", "pk", coins)

    def read_secret_key(self):
        return self._command("read_secret_key", "sk")

    def load_public_key(self, pk):
        self.call("load_public_key", self.level, *_counted(pk))

    def load_secret_key(self, sk):
        self.call("load_secret_key", self.level, *_counted(sk))

    def enc(self, coins=None):
        return self._command("enc", "ct ss", coins)

    def dec(self, ct):
        return self._command("dec", "ss", *_counted(ct))

    def crypto_kem_keypair(self):
        return self._gives("pk sk", lambda *keys: self._nist("crypto_kem_keypair", *keys))

    def crypto_kem_enc(self, pk):
        return self._gives("ct ss", lambda *outputs: self._nist("crypto_kem_enc", *outputs, pk))

    def crypto_kem_dec(self, ct, sk):
        return self._gives("ss", lambda ss: self._nist("crypto_kem_dec", ss, ct, sk))

    def _interface(self, context, prehash, internal):
        if not self.description["prehashes"]:
            return ()
        name = "INTERNAL" if internal else re.sub(r"\W", "_", prehash or "PURE")
        return int(re.search(rf"PQC_{name} = (\d+)", self._header)[1]), *_counted(context)

    def _begin(self, operation, pieces, interface):
        """A failure must last until the end."""
        with contextlib.suppress(Refused):
            self.call(f"{operation}_begin", self.level, *interface)
        for piece in pieces:
            self.library.pqc_send(self.handle, *_counted(piece))

    def sign_mu(self, mu, rnd=None):
        return self._command("sign", "sig", mu, rnd)

    def verify_mu(self, sig, mu):
        self.call("verify", self.level, mu, *_counted(sig))

    def sign(self, message, context=b"", *, prehash=None, internal=False, rnd=None):
        interface = self._interface(context, prehash, internal)
        if isinstance(message, bytes):
            return self._command("sign_message", "sig", *_counted(message), *interface, rnd)
        self._begin("sign", message, interface)
        return self._gives("sig", lambda sig: self.call("sign_end", sig, rnd))

    def verify(self, sig, message, context=b"", *, prehash=None, internal=False):
        interface = self._interface(context, prehash, internal)
        if isinstance(message, bytes):
            self.call("verify_message", self.level, *_counted(sig), *_counted(message), *interface)
        else:
            self._begin("verify", message, interface)
            self.call("verify_end", *_counted(sig))

    def _signing(self, function, context, key, *arguments):
        self._nist(
            function + "_ctx" * bool(context), *arguments, *(_counted(context) if context else ()), key
        )

    def crypto_sign_keypair(self):
        return self._gives("pk sk", lambda *keys: self._nist("crypto_sign_keypair", *keys))

    def crypto_sign_signature(self, message, sk, context=b""):
        sig, length = _Output(self.size("sig")), c_size_t(1)
        self._signing("crypto_sign_signature", context, sk, sig, byref(length), *_counted(message))
        return sig.value[: length.value]

    def crypto_sign_verify(self, sig, message, pk, context=b""):
        self._signing("crypto_sign_verify", context, pk, *_counted(sig), *_counted(message))

    def crypto_sign(self, message, sk, context=b""):
        """In place, as NIST's API allows."""
        signed, length = _Output(self.size("sig") + len(message), message), c_ulonglong(1)
        self._signing("crypto_sign", context, sk, signed, byref(length), signed, c_ulonglong(len(message)))
        return signed.value[: length.value]

    def crypto_sign_open(self, signed, pk, context=b""):
        both, length = _Output(len(signed), signed), c_ulonglong(1)
        try:
            self._signing(
                "crypto_sign_open", context, pk, both, byref(length), both, c_ulonglong(len(signed))
            )
        except Refused:
            assert length.value == 0 and both.value == signed
            raise
        return both.value[: length.value]
