"""Compiles PQClean's `clean` implementations unmodified, and simulates them against the native build.

python -m tests.slow.real_c [SCHEME[:OPERATION]]... [--budget N]

cargo fetches PQClean into the cache. An operation is counted, but not simulated, if its cycles times its
instances of modules are over N.
"""

from __future__ import annotations

import argparse
import ctypes
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.pqclean import clean_folders
from dse.backends.builtin.cycles import count_cycles
from dse.backends.builtin.simulation import simulate
from dse.hls import CompileError, Search, Target, compile_c
from dse.kernel import Argument, Case, Kernel
from dse.system.compilers import c_compiler

KEM = ("keygen", "enc", "dec")
SCHEMES = {
    "ml-kem-768": KEM,
    "ml-dsa-65": ("keygen", "sign", "verify"),
    "hqc-128": KEM,
    "ntruhrss701": KEM,
    "saber": KEM,
    "falcon-512": ("verify",),
    "sphincs-shake-128f-simple": ("keygen", "verify"),
}
MOST_SECONDS, MOST_BYTES = 60, 2 << 30
MESSAGE_BYTES = 33
# Hardware has no source of randomness, so both builds get the same fixed one.
RANDOMBYTES = """
#include "api.h"
#include "randombytes.h"
int randombytes(uint8_t *out, size_t n) {
    uint32_t state = (uint32_t)n;
    for (size_t at = 0; at < n; at++) out[at] = (uint8_t)((state = state * 1664525u + 1013904223u) >> 24);
    return 0;
}
"""
TOPS = {
    "crypto_kem": """
int keygen(uint8_t *pk, uint8_t *sk) { return @crypto_kem_keypair(pk, sk); }
int enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk) { return @crypto_kem_enc(ct, ss, pk); }
int dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) { return @crypto_kem_dec(ss, ct, sk); }
""",
    "crypto_sign": f"""
int keygen(uint8_t *pk, uint8_t *sk) {{ return @crypto_sign_keypair(pk, sk); }}
int sign(uint8_t *sig, size_t *siglen, const uint8_t *m, const uint8_t *sk)
{{ return @crypto_sign_signature(sig, siglen, m, {MESSAGE_BYTES}, sk); }}
int verify(const uint8_t *sig, const size_t *siglen, const uint8_t *m, const uint8_t *pk)
{{ return @crypto_sign_verify(sig, *siglen, m, {MESSAGE_BYTES}, pk); }}
""",
}
ARGUMENTS = {
    "keygen": {"pk": "out", "sk": "out"},
    "enc": {"ct": "out", "ss": "out", "pk": "in"},
    "dec": {"ss": "out", "ct": "in", "sk": "in"},
    "sign": {"sig": "out", "siglen": "out", "m": "in", "sk": "in"},
    "verify": {"sig": "in", "siglen": "in", "m": "in", "pk": "in"},
}


class Scheme:
    def __init__(self, name):
        folder, common = clean_folders(name)
        self.kind = folder.parents[1].name
        api = (folder / "api.h").read_text()
        prefix = re.search(r"(\w+)CRYPTO_PUBLICKEYBYTES", api)[1]
        sizes = {
            key: int(size) for key, size in re.findall(rf"define {prefix}CRYPTO_(\w*)BYTES\s+(\d+)", api)
        }
        self.sizes = {"pk": sizes["PUBLICKEY"], "sk": sizes["SECRETKEY"], "ct": sizes.get("CIPHERTEXT", 0)}
        self.sizes |= {"ss": sizes[""], "sig": sizes[""], "siglen": 8, "m": MESSAGE_BYTES}
        paths = [*sorted(folder.glob("*.c")), common / "fips202.c", common / "sha2.c"]
        self.sources = {path.name: path.read_text() for path in paths}
        self.sources["tops.c"] = RANDOMBYTES + TOPS[self.kind].replace("@", prefix)
        self.search = Search([folder, common])

    def native(self, folder):
        for name, text in self.sources.items():
            (folder / name).write_text(text)
        includes = [f"-I{each}" for each in self.search.include_folders]
        command = [
            c_compiler(),
            "-O1",
            "-shared",
            "-fPIC",
            "-Wl,-Bsymbolic",
            *includes,
            *self.sources,
            "-o",
            "native.so",
        ]
        subprocess.run(command, cwd=folder, check=True)
        return ctypes.CDLL(str(folder / "native.so"))

    def cases(self):
        """For each operation a valid call. Decapsulation and verification also get a damaged input."""
        values = {name: bytes(size) for name, size in self.sizes.items()}
        values["m"] = random.Random(0).randbytes(MESSAGE_BYTES)
        with tempfile.TemporaryDirectory(prefix="pqc-dse-") as scratch:
            library = self.native(Path(scratch))

        def call(operation, label, given):
            roles = ARGUMENTS[operation]
            buffers = {name: ctypes.create_string_buffer(given[name], self.sizes[name]) for name in roles}
            returned = getattr(library, operation)(*buffers.values())
            inputs = {name: given[name] for name in roles if roles[name] == "in"}
            return Case(
                label, inputs, {name: buffers[name].raw for name in roles if name not in inputs}, returned
            )

        cases = {}
        for operation in KEM if self.kind == "crypto_kem" else ("keygen", "sign", "verify"):
            cases[operation] = [call(operation, "valid", values)]
            if name := {"dec": "ct", "verify": "m"}.get(operation):
                damaged = bytes([values[name][0] ^ 1]) + values[name][1:]
                cases[operation].append(call(operation, "damaged", values | {name: damaged}))
            values |= cases[operation][0].expected
        return cases


def check(name, operation, cases, budget):
    """Whether it passes, and what happened. It has a process to itself, whose peak memory it reads."""
    scheme = Scheme(name)
    arguments = tuple(
        Argument(each, "uint64_t", 1, role)
        if each == "siglen"
        else Argument(each, "uint8_t", scheme.sizes[each], role)
        for each, role in ARGUMENTS[operation].items()
    )
    started = time.process_time()
    try:
        sizes = {each.name: each.length for each in arguments}
        design = compile_c(scheme.sources, operation, Target(10), search=scheme.search, sizes=sizes)
        rtl = design.rtl()
    except CompileError as error:
        return False, f"refused: {error}"
    seconds, peak = time.process_time() - started, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    cost = f"compiled in {seconds:.0f} s and {peak >> 20} MB"
    if seconds > MOST_SECONDS or peak > MOST_BYTES:
        return False, f"{cost}, which is over the limit"
    kernel = Kernel(operation, {}, arguments, "int", gate=tuple(cases))
    cycles = count_cycles(design, kernel, cases).cycles
    if len(cycles) < len(cases):
        return False, f"{cost}, but never ends"
    if max(cycles) * (instances := sum(each["instances"] for each in design.module_reports())) > budget:
        return True, f"{cost}; not simulated, with {max(cycles):,} cycles of {instances:,} instances"
    run = simulate(rtl, kernel, cases, max(cycles) + 100)
    if run.failure or run.cycles != cycles:
        return False, f"{cost}, but {run.failure or f'takes {run.cycles} cycles, not {cycles}'}"
    return True, f"{cost}; matches the native build in {max(cycles):,} cycles"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chosen", nargs="*", metavar="SCHEME[:OPERATION]")
    parser.add_argument("--budget", type=int, default=5_000_000_000)
    options = parser.parse_args()
    known = [f"{name}:{operation}" for name, operations in SCHEMES.items() for operation in operations]
    if unknown := set(options.chosen) - {*known, *SCHEMES}:
        parser.error(f"{min(unknown)} is none of {', '.join(known)}")
    failed, cases = [], {}
    for label in known:
        name, operation = label.split(":")
        if options.chosen and not {name, label} & set(options.chosen):
            continue
        cases[name] = cases.get(name) or Scheme(name).cases()
        with ProcessPoolExecutor(1) as pool:
            passes, outcome = pool.submit(
                check, name, operation, cases[name][operation], options.budget
            ).result()
        print(f"{label}: {outcome}", flush=True)
        failed += [] if passes else [label]
    print(f"These do not pass: {', '.join(failed)}" if failed else "All pass.")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
