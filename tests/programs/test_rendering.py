"""What the author of a program meets: the same C on every run, and mistakes by name."""

import hashlib
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from dse.config import load_config
from dse.designs import render
from dse.errors import InputError
from dse.kernel import Case
from dse.programs import SHA3_256, SHAKE128, Coding, Ending, Ring
from dse.verify import run_gate
from tests.programs.tiny import DATA, DILITHIUM, OUT, fields, packed, rendered, schoolbook
from tests.support.examples import blocks
from tests.support.paths import ROOT

_RENDER = """
from dse.config import load_config
from dse.designs.render import needed_source
from dse.programs import scheduler
scheduler._EFFORT, scheduler._LEAST_TRIES = 0, 4
config = load_config("ml-kem", param_set="ml-kem-512")
print(needed_source(config.instance, config.variant("enc", "fast")))
"""


def test_the_c_does_not_depend_on_the_order_of_a_set():
    texts = {
        subprocess.check_output(
            [sys.executable, "-c", _RENDER], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(texts) == 1 and b"Compress(u[1])" in texts.pop()


def interleaved_hashes(p):
    first = p.begin("outer", SHA3_256).absorb(DATA[:32])
    p.copy("inner", p.hash("inner", SHA3_256, DATA[:32]), OUT)
    first.digest(32, Ending())


def sampled(coding):
    return lambda p: p.encode(
        "s", Coding("S", 4, "x"), p.sample("s", coding, SHAKE128, Ending(DATA[:32])), OUT
    )


@pytest.mark.parametrize(
    ("write", "options", "message"),
    [
        (lambda p: p.copy("c", DATA[4:36], OUT), {}, "must begin at a multiple of 8 bytes, not at 4"),
        (interleaved_hashes, {}, "another hash has begun in the middle of outer"),
        (sampled(Coding("RARE", 12, keeps="field < 4", share_kept=0.001)), {}, "RARE keeps too few fields"),
        (
            lambda p: p.encode("e", Coding("E", 4, "x"), p.decode("d", Coding("WIDE", 20), DATA), OUT),
            {"ring": DILITHIUM, "packer_width": 4},
            "4 fields of WIDE do not fit",
        ),
        (lambda p: p.hash("H", SHA3_256, DATA[:33]), {}, "33 bytes are none"),
        (lambda p: p.hash("H", SHA3_256, DATA[:32], tail=b"four"), {}, "at most 3 bytes, not 4"),
        (lambda p: p.hold(p.decode("f", Coding("F", 12), DATA)), {}, "as it is needed, and f is not"),
        (lambda p: p.copy("c", p.scratch(32), OUT), {}, "'c' reads a place that no step before it writes"),
        (lambda p: p.copy("c", DATA[:32], OUT[:24]), {}, "takes 32 bytes, and its part of 'out' has 24"),
        (lambda p: p.check("c", Coding("C", 12), DATA[:376]), {}, "'c' takes 384 bytes"),
        (lambda p: p.arguments["date"], {}, "unknown argument 'date'"),
        (lambda p: p.inverse_ntt("t", p.decode("d", Coding("D", 4), DATA)), {}, "needs a sum of products"),
        (sampled(Coding("WIDE", 16)), {}, "WIDE gives values of 16 bits, and the ring takes 12"),
        (lambda p: p.ntt(p.decode("d", Coding("D", 4), DATA)), {"ring": Ring(3329)}, "1 modulo 2 n / degree"),
        (lambda _: None, {"ring": Ring(1049089)}, "too few factors of 2"),
    ],
)
def test_a_mistake_is_named_with_a_place(write, options, message):
    with pytest.raises(InputError, match=rf"\.j2:\d+: .*{message}"):
        rendered(write, **options)


def test_the_manuals_program_computes_what_it_says(tmp_path):
    for block in blocks(ROOT / "docs/units.md"):
        if block.title:
            (tmp_path / Path(block.title).name).write_text(block.text)
    config = load_config(tmp_path)
    seed, s = bytes(range(32)), bytes(range(128))
    a = [each for each in fields(hashlib.shake_128(seed).digest(840), 12) if each < 3329][:256]
    t = packed(schoolbook(untransformed(a), [(each - 8) % 3329 for each in fields(s, 4)], 3329), 12)
    case = Case("", {"seed": seed, "s": s}, {"t": t, "h": hashlib.sha3_256(t).digest()}, 0)
    kernel = render(config.instance, config.variant("product"))
    assert run_gate(replace(kernel, gate=(case,))).reason is None


def untransformed(a):
    """The inverse NTT of FIPS 203, as a sum."""
    gammas = [pow(17, 2 * int(f"{i:07b}"[::-1], 2) + 1, 3329) for i in range(128)]
    return [
        sum(
            value * pow(gamma, 256 - j // 2, 3329) for value, gamma in zip(a[j % 2 :: 2], gammas, strict=True)
        )
        * 3303
        % 3329
        for j in range(256)
    ]
