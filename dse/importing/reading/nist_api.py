"""Finds NIST's API in a scheme's headers, and gives its three operations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dse.errors import InputError
from dse.importing.reading.interface import LENGTH, Operation
from dse.importing.reading.preprocessing import WORD, Unit, first_error, read_unit
from dse.importing.reading.sources import MAX_SOURCE_BYTES, Sources
from dse.kernel import Argument, Direction
from dse.reading.text import read_text
from dse.system.compilers import c_compiler
from dse.system.files import scratch
from dse.system.process import run_tool

MESSAGE_STEP = 33
LONGEST_MESSAGE = 100 * MESSAGE_STEP
"""That of NIST's records."""
_SIZES = {"pk": "PUBLICKEYBYTES", "sk": "SECRETKEYBYTES", "ct": "CIPHERTEXTBYTES", "bytes": "BYTES"}
_PUBLIC_KEY = "CRYPTO_PUBLICKEYBYTES"
_TIMEOUT_S = 60


def _bytes(name: str, length: int, direction: Direction = "in") -> Argument:
    return Argument(name, "uint8_t", length, direction)


def _length(name: str, is_output: bool = False) -> Argument:
    return Argument(name, "uint32_t", 1 if is_output else None, "out" if is_output else "in")


@dataclass(frozen=True)
class NistApi:
    header: Path
    prefix: str
    """Of the functions' names."""
    sizes: dict[str, int]
    words: frozenset[str]
    """All that the header declares or defines."""
    length_type: str

    @property
    def is_kem(self) -> bool:
        return self._has("crypto_kem_enc")

    @property
    def detaches(self) -> bool:
        """Whether it has signatures that are apart from their messages."""
        return self._has("crypto_sign_signature") and self._has("crypto_sign_verify")

    @property
    def attaches(self) -> bool:
        return self._has("crypto_sign") and self._has("crypto_sign_open")

    def _has(self, name: str) -> bool:
        return self.prefix + name in self.words

    def operations(self, fixed_length: bool = False) -> list[Operation]:
        """`fixed_length`: every signature fills its array, so no argument need say how long it is."""
        pk, sk, size = self.sizes["pk"], self.sizes["sk"], self.sizes["bytes"]
        keys = _bytes("pk", pk, "out"), _bytes("sk", sk, "out")
        if self.is_kem:
            ct = self.sizes["ct"]
            enc = _bytes("ct", ct, "out"), _bytes("ss", size, "out"), _bytes("pk", pk)
            return [
                self._passing("keygen", "crypto_kem_keypair", *keys),
                self._passing("enc", "crypto_kem_enc", *enc),
                self._passing(
                    "dec", "crypto_kem_dec", _bytes("ss", size, "out"), _bytes("ct", ct), _bytes("sk", sk)
                ),
            ]
        signing = self._detached(fixed_length) if self.detaches else self.attached("sign", "verify")
        return [self._passing("keygen", "crypto_sign_keypair", *keys), *signing]

    def _passing(self, name: str, function: str, *arguments: Argument) -> Operation:
        body = f"    return {self.prefix}{function}({', '.join(each.name for each in arguments)});"
        return Operation(name, self.prefix + function, function, arguments, body)

    def _with_length(
        self, name: str, function: str, passed: str, length: str, *arguments: Argument
    ) -> Operation:
        """One that gives a length. It goes to the argument `length`, if the operation has that."""
        lines = [
            f"{self.length_type} {LENGTH} = 0;",
            f"const int status = {self.prefix}{function}({passed});",
        ]
        lines += [f"{length}[0] = (uint32_t){LENGTH};" for each in arguments if each.name == length]
        body = "\n".join(f"    {line}" for line in (*lines, "return status;"))
        measured = arguments[0].name if any(each.name == length for each in arguments) else None
        return Operation(name, self.prefix + function, function, arguments, body, measured=measured)

    def _detached(self, fixed_length: bool) -> list[Operation]:
        size, message = self.sizes["bytes"], (_bytes("m", LONGEST_MESSAGE), _length("mlen"))
        given, made = ((), ()) if fixed_length else ((_length("siglen"),), (_length("siglen", True),))
        signing = _bytes("sig", size, "out"), *message, _bytes("sk", self.sizes["sk"]), *made
        verifying = _bytes("sig", size), *message, _bytes("pk", self.sizes["pk"]), *given
        function = f"{self.prefix}crypto_sign_verify"
        body = f"    return {function}(sig, {size if fixed_length else 'siglen'}, m, mlen, pk);"
        return [
            self._with_length(
                "sign", "crypto_sign_signature", f"sig, &{LENGTH}, m, mlen, sk", "siglen", *signing
            ),
            Operation("verify", function, "crypto_sign_verify", verifying, body),
        ]

    def attached(self, sign: str, verify: str) -> list[Operation]:
        """The operations on signed messages, under these names."""
        size = self.sizes["bytes"] + LONGEST_MESSAGE
        signing = (
            _bytes("sm", size, "out"),
            _length("smlen", True),
            _bytes("m", LONGEST_MESSAGE),
            _length("mlen"),
        )
        opening = _bytes("m", size, "out"), _length("mlen", True), _bytes("sm", size), _length("smlen")
        sk, pk = _bytes("sk", self.sizes["sk"]), _bytes("pk", self.sizes["pk"])
        return [
            self._with_length(sign, "crypto_sign", f"sm, &{LENGTH}, m, mlen, sk", "smlen", *signing, sk),
            self._with_length(
                verify, "crypto_sign_open", f"m, &{LENGTH}, sm, smlen, pk", "mlen", *opening, pk
            ),
        ]


def _headers(sources: Sources) -> Iterator[Path]:
    """api.h, and then the headers to which some schemes move its contents."""
    included = [each / "api.h" for each in sources.include_folders if (each / "api.h").is_file()]
    if named := [*sources.beside("api.h"), *included]:
        yield from named
        yield from (
            each for each in sources.beside("*.h") if _PUBLIC_KEY in read_text(each, MAX_SOURCE_BYTES)
        )


def _sizes(header: Path, unit: Unit, prefix: str, sources: Sources) -> dict[str, int]:
    macros = {name: f"{prefix}CRYPTO_{word}" for name, word in _SIZES.items()}
    known = {name: macro for name, macro in macros.items() if macro in unit.macros}
    lines = "".join(f'printf("%ld\\n", (long)({macro}));' for macro in known.values())
    program = f'#include <stdint.h>\n#include <stdio.h>\n#include "{header}"\nint main(void) {{ {lines} }}\n'
    with scratch({"sizes.c": program}) as folder:
        command = [c_compiler(), "-w", *sources.flags, "sizes.c", "-o", "sizes"]
        done = run_tool(command, folder, timeout_s=_TIMEOUT_S, environment={"LC_ALL": "C"})
        if done.status:
            raise InputError(f"the sizes in {header} cannot be read: {first_error(done.output)}.")
        printed = run_tool([folder / "sizes"], folder, timeout_s=_TIMEOUT_S).output
    return dict(zip(known, map(int, printed.split()), strict=True))


def find_api(sources: Sources) -> NistApi | None:
    for header in _headers(sources):
        unit = read_unit(header, sources.flags)
        words = frozenset({*WORD.findall(unit.code), *unit.macros})
        keypairs = [
            found
            for word in sorted(words, key=lambda word: (len(word), word))
            if (found := re.fullmatch(r"(\w*)crypto_(kem|sign)_keypair", word))
        ]
        prefixes = [name.removesuffix(_PUBLIC_KEY) for name in unit.macros if name.endswith(_PUBLIC_KEY)]
        if not keypairs or not prefixes:
            continue
        prefix = keypairs[0][1] if keypairs[0][1] in prefixes else min(prefixes, key=len)
        length_type = "unsigned long long" if re.search(r"long\s+long\s*\*", unit.code) else "size_t"
        api = NistApi(header, keypairs[0][1], _sizes(header, unit, prefix, sources), words, length_type)
        for name in _SIZES:
            if api.sizes.get(name, 0) < 1 and (name != "ct" or api.is_kem):
                raise InputError(
                    f"{header} gives no size {prefix}CRYPTO_{_SIZES[name]}. Define it, or use --top."
                )
        if api.is_kem or api.detaches or api.attaches:
            return api
    return None
