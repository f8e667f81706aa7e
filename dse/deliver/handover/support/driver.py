"""Driver for a core of commands that pqc-dse exported. Run it for the known-answer self-test.

    from driver import Core

    with Core() as core:                      # An ML-KEM core. Opening it erases its keys.
        pk = core.keygen(sealed=True)
        core.load_public_key(pk)
        ct, ss = core.enc()
        assert core.dec(ct) == ss

`Core()` loads the overlay beside it, and needs root's login shell, which `sudo -i` gives. A board with a
serial port needs pyserial and `Core(port="/dev/ttyUSB0")`. In an overlay of your own, name the AXI DMA, which
must be in simple mode, and the core: `Core(dma=overlay.axi_dma_0, registers=overlay.my_core_0)`.

It needs core.json beside it. Whatever the core refuses raises `Refused`, a bad signature too.
"""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from dse.deliver.board.support.links import (
    READY,
    CoreError,
    SerialLine,
    load_overlay,
    read_json,
    report,
    serial_port,
    wait_for_dma,
    wait_until,
)

_Self = TypeVar("_Self", bound="Core")
_LONGEST_CONTEXT = 255


class Refused(CoreError):
    """Nothing was changed, and the next request is served. `status` is a name, such as "BAD_SIGNATURE"."""

    def __init__(self, command: str, status: str, remedy: str = "") -> None:
        super().__init__(f"{command} was refused with {status}. {remedy}".strip())
        self.status = status


class Keys(NamedTuple):
    """The level of the key in each slot, or 0."""

    public: int
    secret: int
    secret_may_be_read: bool


def _bytes(value: Any) -> bytes:
    """Unlike `bytes`, it takes no number."""
    return memoryview(value).tobytes()


def _pieces(message: Any) -> Iterator[bytes]:
    """Of bytes, of a binary file, or of anything that yields bytes."""
    if hasattr(message, "read"):
        return map(_bytes, iter(lambda: message.read(1 << 16), b""))
    try:
        return iter([_bytes(message)])
    except TypeError:
        return map(_bytes, message)


class _Dma:
    """The link to a core in a PYNQ overlay. Each transfer ends a packet, so a packet is gathered first."""

    remedy = "Run build.tcl again."

    def __init__(self, folder: Path, dma: Any, registers: Any) -> None:
        self._folder, self._dma, self._registers, self._buffer = folder, dma, registers, None
        self._is_own_overlay, self._is_used = dma is None, False
        self.clock_mhz: float | None = None

    def reset(self, timeout_s: float) -> None:
        if self._is_own_overlay:
            self._overlay, self.clock_mhz = load_overlay(self._folder)
            self._dma, self._registers = self._overlay.dma, self._overlay.core
        elif self._is_used:
            raise CoreError("a request was cut off. Load your overlay again, and open another Core.")
        self._is_used = True

    def read(self, offset: int, timeout_s: float) -> int:
        return int(self._registers.read(offset))

    def write(self, offset: int, value: int, timeout_s: float) -> None:
        self._registers.write(offset, value)

    def prepare(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        packet, longest = bytearray(), self._dma.buffer_max_size
        for piece in pieces:
            packet += piece
            if len(packet) > longest:
                raise ValueError(
                    f"the DMA moves at most {longest:,} bytes at once. "
                    "For a longer message, use the pre-hash or the external-mu interface."
                )
        self._room(len(packet))
        return iter([bytes(packet)])

    def _room(self, size: int) -> Any:
        import pynq

        if self._buffer is None or self._buffer.nbytes < size:
            self.close()
            self._buffer = pynq.allocate(shape=(max(size, 4096),), dtype="u1")
        return self._buffer

    @contextlib.contextmanager
    def _borrowed(self, size: int) -> Iterator[Any]:
        buffer = self._room(size)
        try:
            yield buffer
        finally:
            buffer[:size] = 0
            buffer.flush()

    def send(self, piece: bytes, is_last: bool, timeout_s: float) -> None:
        with self._borrowed(len(piece)) as buffer:
            buffer[: len(piece)] = memoryview(piece)
            self._dma.sendchannel.transfer(buffer, 0, len(piece))
            wait_for_dma(self._dma.sendchannel, timeout_s)

    def receive(self, size: int, timeout_s: float) -> bytes:
        room = size + -size % 8
        with self._borrowed(room) as buffer:
            self._dma.recvchannel.transfer(buffer, 0, room)
            wait_for_dma(self._dma.recvchannel, timeout_s)
            return bytes(buffer[: self._dma.recvchannel.transferred].tobytes())

    def close(self) -> None:
        if self._buffer is not None:
            self._buffer.freebuffer()
        self._buffer = None


class _Serial(SerialLine):
    """The link to a core behind a serial port. The top level's Verilog describes the orders."""

    _READ, _WRITE, _SEND, _RECEIVE = (number << 6 for number in range(4))

    def reset(self, timeout_s: float) -> None:
        super().reset(timeout_s)
        self._check = READY[0]

    def _add_to_check(self, content: bytes) -> None:
        for byte in content:
            self._check ^= byte
            for _ in range(8):
                self._check = self._check << 1 ^ (0x107 if self._check & 0x80 else 0)

    def _order(self, order: bytes, size: int, timeout_s: float) -> bytes:
        answer = self.ask(order, size + 1, timeout_s)
        if len(answer) <= size:
            raise CoreError(f"no answer within {timeout_s:g} s. Perhaps the board holds another export.")
        self._add_to_check(order + answer[:size])
        check, self._check = self._check, READY[0]
        if answer[size] != check:
            raise CoreError("a byte was lost or changed on the serial line.")
        return answer[:size]

    def read(self, offset: int, timeout_s: float) -> int:
        return int.from_bytes(self._order(bytes([self._READ | offset]), 4, timeout_s), "little")

    def write(self, offset: int, value: int, timeout_s: float) -> None:
        self._order(bytes([self._WRITE | offset]) + value.to_bytes(4, "little"), 0, timeout_s)

    def prepare(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        return (piece[at : at + 256] for piece in pieces for at in range(0, len(piece), 256))

    def send(self, piece: bytes, is_last: bool, timeout_s: float) -> None:
        order = bytes([self._SEND | is_last, len(piece) - 1]) + piece
        if is_last:
            self._order(order, 0, timeout_s)
        else:
            self._add_to_check(order)
            self.ask(order, 0, timeout_s)

    def receive(self, size: int, timeout_s: float) -> bytes:
        return self._order(bytes([self._RECEIVE]), size, timeout_s)


class Core:
    """It becomes the subclass that core.json asks for. Threads take turns, and share its `level`.

    After a timeout, a fault of the link or Ctrl-C, the next request resets the core, which erases its keys.
    """

    def __new__(cls, folder: str | Path = Path(__file__).parent, *_: Any, **__: Any) -> Any:
        family = read_json(Path(folder, "core.json"))["family"]
        kinds = {"kem": KemCore, "signature": SignatureCore, "signature_in_pieces": PiecewiseCore}
        return super().__new__(kinds[family])

    def __init__(
        self,
        folder: str | Path = Path(__file__).parent,
        timeout_s: float = 10.0,
        port: str | None = None,
        *,
        level: int | str | None = None,
        randombytes: Callable[[int], bytes] = os.urandom,
        dma: Any = None,
        registers: Any = None,
    ) -> None:
        if (dma is None) != (registers is None):
            raise TypeError("give both dma and registers, or neither.")
        self._folder, self.timeout_s, self.randombytes = Path(folder).resolve(), timeout_s, randombytes
        self.description = read_json(self._folder / "core.json")
        self.level = self.description["usual_level"] if level is None else level
        self.cycles = 0
        """The core's own for the last request, without the transfers."""
        self._lock = threading.RLock()
        self._is_closed = self._is_in_step = self._public_key_is_borrowed = False
        port = serial_port(self._folder, port) if dma is None else None
        self._link = _Serial(self._folder, port) if port else _Dma(self._folder, dma, registers)
        try:
            self._get_ready()
        except BaseException:
            self.close()
            raise

    @property
    def level(self) -> int:
        """Of the requests from now on: NIST's security category. It may be set by a parameter set's name."""
        return self._level

    @level.setter
    def level(self, wanted: int | str) -> None:
        levels = self.description["levels"]
        found = [each for each in levels if str(wanted).lower() in (each, levels[each]["param_set"].lower())]
        if not found:
            known = ", ".join(f"{number} ({each['param_set']})" for number, each in levels.items())
            raise ValueError(f"the core has no level {wanted!r}. It has {known}.")
        self._level, self._layout = int(found[0]), levels[found[0]]

    @property
    def clock_mhz(self) -> float | None:
        """None in an overlay of your own."""
        return self._link.clock_mhz

    def _read(self, register: str) -> int:
        return self._link.read(self.description["registers"][register], self.timeout_s)

    def _write(self, register: str, **fields: int) -> None:
        word = sum(value << self.description["fields"][name][0] for name, value in fields.items())
        self._link.write(self.description["registers"][register], word, self.timeout_s)

    def _status(self) -> dict[str, int]:
        word, fields = self._read("STATUS"), self.description["fields"]
        return {name: word >> lowest & (1 << bits) - 1 for name, (lowest, bits) in fields.items()}

    def _get_ready(self) -> None:
        if self._is_closed:
            raise CoreError("this Core is closed.")
        was_in_step, self._is_in_step = self._is_in_step, False
        if not was_in_step:
            self._link.reset(self.timeout_s)
            if self._read("ID") != self.description["id"]:
                raise CoreError(f"the core is of another export than core.json. {self._link.remedy}")
        wait_until(lambda: not self._status()["BUSY"], self.timeout_s)
        self._is_in_step = True

    def request(self, code: int, level: int, packet: Any = b"") -> tuple[str, bytes]:
        """Any request, with its status and its response. `packet` may come in pieces, as a message may."""
        if not (0 <= code < 256 and 0 <= level < 256):
            raise ValueError("a code and a level are bytes.")
        with self._lock:
            self._get_ready()
            pieces = filter(None, self._link.prepare(_pieces(packet)))
            piece, failure = next(pieces, None), None
            # A request that was cut off would hand its answer to the next caller.
            self._is_in_step = False
            self._write("COMMAND", CODE=code, LEVEL=level, HAS_PACKET=piece is not None)
            while piece is not None:
                try:
                    following = next(pieces, None)
                except Exception as error:  # The caller's, which must not cost the keys.
                    following, failure = None, error
                self._link.send(piece, following is None, self.timeout_s)
                piece = following
            answer = self._take_answer()
            self._is_in_step = True
        if failure:
            raise failure
        return answer

    def _take_answer(self) -> tuple[str, bytes]:
        wait_until(lambda: (status := self._status())["ANSWERED"] or not status["BUSY"], self.timeout_s)
        status, size, self.cycles = self._status(), self._read("RESPONSE_BYTES"), self._read("CYCLES")
        if not status["ANSWERED"]:
            raise CoreError("the core was reset during the request, and has lost its keys.")
        self._write("INTERRUPT_STATUS", INTERRUPT=1)
        response = self._link.receive(size, self.timeout_s) if size else b""
        if len(response) != size:
            raise CoreError(f"the response has {len(response)} bytes, not {size}.")
        return self.description["statuses"].get(str(status["RESULT"]), "UNKNOWN"), response

    def command(self, name: str, /, **fields: Any) -> dict[str, bytes]:
        """Any command by its name, with core.json's fields. A `coins` or `rnd` that is None is drawn."""
        with self._lock:
            if (command := self._layout["commands"].get(name)) is None:
                raise Refused(name, "BAD_COMMAND", f"This core has {', '.join(self._layout['commands'])}.")
            if command["needs"] == "public" and self._public_key_is_borrowed:
                raise Refused(name, "NO_KEY", "A call of NIST's API has replaced the public key.")
            status, response = self.request(command["code"], self._level, self._packet(command, fields))
            if status != "OK":
                raise Refused(name, status)
            if command["fills"] == "public":
                self._public_key_is_borrowed = False
        most = sum(command["gives"].values())
        if len(response) > most or (len(response) < most and not command["may_give_less"]):
            raise CoreError(f"the response of {name} has {len(response)} bytes, not {most}.")
        given = {}
        for field, size in command["gives"].items():
            given[field], response = response[:size], response[size:]
        return given

    def _packet(self, command: dict[str, Any], fields: dict[str, Any]) -> Iterable[bytes]:
        takes = command["takes"]
        pieces: list[bytes] = []
        if unknown := [name for name, value in fields.items() if name not in takes and value is not None]:
            raise TypeError(f"this command takes ({', '.join(takes)}), and no {unknown[0]}.")
        for at, (name, size) in enumerate(takes.items(), 1):
            value = fields.get(name)
            if value is None and name not in command["draws"]:
                raise TypeError(f"this command needs {name}.")
            if size is None:
                return chain(pieces, _pieces(value))
            if value is None:
                value = b"".join(map(self.randombytes, command["draws"][name]))
            pieces.append(_bytes(value))
            # The core checks only their sum.
            if at < len(takes) and len(pieces[-1]) != size:
                raise ValueError(f"{name} takes {size} bytes, not {len(pieces[-1])}.")
        return pieces

    @property
    def held(self) -> Keys:
        with self._lock:
            self._get_ready()
            self._is_in_step = False
            held = self._status()["HELD"]
            self._is_in_step = True
            return Keys(0 if self._public_key_is_borrowed else held & 7, held >> 3 & 7, bool(held & 64))

    def erase(self) -> None:
        self.command("erase")

    def keygen(self, coins: bytes | None = None, *, sealed: bool = False) -> bytes:
        """The public key. The core keeps the secret key, and never gives it out if it is sealed."""
        return self.command("keygen_sealed" if sealed else "keygen", coins=coins)["pk"]

    def read_secret_key(self) -> bytes:
        return self.command("read_secret_key")["sk"]

    def load_public_key(self, pk: bytes) -> None:
        self.command("load_public_key", pk=pk)

    def load_secret_key(self, sk: bytes) -> None:
        self.command("load_secret_key", sk=sk)

    @contextlib.contextmanager
    def _secret_slot(self, caller: str) -> Iterator[None]:
        """A sealed key has no copy, so no call replaces a secret key in passing."""
        with self._lock:
            if self.held.secret:
                raise Refused(caller, "KEY_HELD", "It would replace the core's secret key. Erase that first.")
            try:
                yield
            finally:
                if self.held.secret:
                    self.erase()

    @contextlib.contextmanager
    def _public_key(self, pk: bytes) -> Iterator[None]:
        with self._lock:
            self.load_public_key(pk)
            try:
                yield
            finally:
                self._public_key_is_borrowed = True

    def _keypair(self) -> tuple[bytes, bytes]:
        with self._secret_slot("keypair"):
            return self.keygen(), self.read_secret_key()

    def self_test(self) -> list[tuple[str, int]]:
        """Each known answer's name and cycles. It needs a core with no secret key, and ends with erase."""
        passed = []
        with self._secret_slot("self_test"):
            try:
                for case in read_json(self._folder / "known_answers.json")["cases"]:
                    status, response = self.request(
                        case["code"], case["level"], bytes.fromhex(case["request"])
                    )
                    if status != case["status"] or case["response"] not in (None, response.hex()):
                        raise CoreError(f"{case['name']} does not give the known answer.")
                    passed.append((case["name"], self.cycles))
            finally:
                self.erase()
        if not passed:
            raise CoreError("known_answers.json has no cases.")
        return passed

    def close(self) -> None:
        """The core keeps its keys."""
        with self._lock:
            self._is_closed = True
            self._link.close()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class KemCore(Core):
    def enc(self, coins: bytes | None = None) -> tuple[bytes, bytes]:
        """The ciphertext and the shared secret."""
        given = self.command("enc", coins=coins)
        return given["ct"], given["ss"]

    def dec(self, ct: bytes) -> bytes:
        return self.command("dec", ct=ct)["ss"]

    def crypto_kem_keypair(self) -> tuple[bytes, bytes]:
        return self._keypair()

    def crypto_kem_enc(self, pk: bytes) -> tuple[bytes, bytes]:
        with self._public_key(pk):
            return self.enc()

    def crypto_kem_dec(self, ct: bytes, sk: bytes) -> bytes:
        with self._secret_slot("crypto_kem_dec"):
            self.load_secret_key(sk)
            return self.dec(ct)


class SignatureCore(Core):
    """A message is bytes, a binary file, or anything that yields bytes.

    With `prehash`, such as "SHA2-256", it is the digest by that hash. With `internal` it is signed as it is.
    An `rnd` of zeros gives the deterministic signature. What verifies returns None, or raises `Refused`.
    """

    def _formatted(
        self, message: Any, context: bytes, prehash: str | None, internal: bool
    ) -> Iterable[bytes]:
        prehashes, context = self.description["prehashes"], _bytes(context)
        if internal or not prehashes:
            if context or prehash:
                raise ValueError(
                    f"{'the internal interface' if internal else 'this scheme'} takes no context or prehash."
                )
            return _pieces(message)
        if len(context) > _LONGEST_CONTEXT:
            raise ValueError(f"a context has at most {_LONGEST_CONTEXT} bytes, not {len(context)}.")
        head = bytes([prehash is not None, len(context)]) + context
        if prehash is None:
            return chain([head], _pieces(message))
        if prehash.upper() not in prehashes:
            raise ValueError(f"there is no hash {prehash!r}. Choose from {', '.join(prehashes)}.")
        chosen, digest = prehashes[prehash.upper()], b"".join(_pieces(message))
        if len(digest) != chosen["bytes"]:
            raise ValueError(f"a digest by {prehash} has {chosen['bytes']} bytes, not {len(digest)}.")
        return [head, bytes.fromhex(chosen["identifier"]), digest]

    def sign_mu(self, mu: bytes, rnd: bytes | None = None) -> bytes:
        return self.command("sign", mu=mu, rnd=rnd)["sig"]

    def verify_mu(self, sig: bytes, mu: bytes) -> None:
        self.command("verify", mu=mu, sig=sig)

    def sign(
        self,
        message: Any,
        context: bytes = b"",
        *,
        prehash: str | None = None,
        internal: bool = False,
        rnd: bytes | None = None,
    ) -> bytes:
        formatted = self._formatted(message, context, prehash, internal)
        with self._lock:
            return self._sign(formatted, rnd)

    def _sign(self, formatted: Iterable[bytes], rnd: bytes | None) -> bytes:
        return self.sign_mu(self.command("mu_to_sign", message=formatted)["mu"], rnd)

    def verify(
        self,
        sig: bytes,
        message: Any,
        context: bytes = b"",
        *,
        prehash: str | None = None,
        internal: bool = False,
    ) -> None:
        formatted = self._formatted(message, context, prehash, internal)
        with self._lock:
            self._verify(sig, formatted)

    def _verify(self, sig: bytes, formatted: Iterable[bytes]) -> None:
        self.verify_mu(sig, self.command("mu_to_verify", message=formatted)["mu"])

    def crypto_sign_keypair(self) -> tuple[bytes, bytes]:
        return self._keypair()

    def crypto_sign_signature(self, message: Any, sk: bytes, context: bytes = b"") -> bytes:
        with self._secret_slot("crypto_sign_signature"):
            self.load_secret_key(sk)
            return self.sign(message, context)

    def crypto_sign_verify(self, sig: bytes, message: Any, pk: bytes, context: bytes = b"") -> None:
        with self._public_key(pk):
            self.verify(sig, message, context)

    def crypto_sign(self, message: bytes, sk: bytes, context: bytes = b"") -> bytes:
        """The signature, and then the message."""
        message = _bytes(message)
        return self.crypto_sign_signature(message, sk, context) + message

    def crypto_sign_open(self, signed: bytes, pk: bytes, context: bytes = b"") -> bytes:
        """The message."""
        signed, size = _bytes(signed), self._layout["sizes"]["sig"]
        self.crypto_sign_verify(signed[:size], signed[size:], pk, context)
        return signed[size:]


class PiecewiseCore(SignatureCore):
    """Of SLH-DSA, which has no mu. PK.seed as `rnd` gives the deterministic signature."""

    def _sign(self, formatted: Iterable[bytes], rnd: bytes | None) -> bytes:
        message = b"".join(formatted)  # The core reads it twice.
        self.command("begin_signing", rnd=rnd)
        self.command("randomize", message=message)
        randomizer = self.command("digest_to_sign", message=message)["randomizer"]
        return b"".join([randomizer, *(self.command("sign_piece")["piece"] for _ in self._layout["pieces"])])

    def _verify(self, sig: bytes, formatted: Iterable[bytes]) -> None:
        sig, sizes = _bytes(sig), self._layout["pieces"]
        if len(sig) != self._layout["sizes"]["sig"]:
            raise Refused("verify", "BAD_LENGTH")
        at = len(sig) - sum(sizes)
        self.command("begin_verifying", randomizer=sig[:at])
        self.command("digest_to_verify", message=formatted)
        for size in sizes:
            self.command("verify_piece", piece=sig[at : at + size])
            at += size
        self.command("verify")


def main(port: str | None = None) -> int:
    def self_test() -> tuple[list[tuple[str, int]], float]:
        with Core(port=port) as core:
            assert core.clock_mhz
            return core.self_test(), core.clock_mhz

    return report(self_test)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
