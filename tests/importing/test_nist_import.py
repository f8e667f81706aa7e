"""A toy KEM with NIST's API, from its files to variants that give its answers."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

import dse
from dse.config import load_config
from dse.csource.tidy import tidy
from dse.designs import render
from dse.errors import InputError
from dse.importing.answers.nist import nist_answers
from dse.importing.reading.nist_api import find_api
from dse.importing.reading.sources import find_sources
from dse.importing.transformations.keccak import Keccak
from dse.verify import run_gate
from dse.verify.drbg import SEED_BYTES, NistDrbg
from dse.verify.oracles.nist import master_generator, record_text
from tests.importing.programs import opened
from tests.importing.test_forms import FOLDER, matches_snapshot

TOY = Path(__file__).with_name("toy_kem")
SIGNING = """
#include <string.h>
#include "api.h"
void randombytes(unsigned char *out, unsigned long long count);
int crypto_sign_keypair(unsigned char *pk, unsigned char *sk) {
    randombytes(sk, 4);
    memcpy(pk, sk, 4);
    return 0;
}
int crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m, unsigned long long mlen,
                const unsigned char *sk) {
    do randombytes(sm, 1); while (sm[0] & 1);
    sm[1] = sk[0] ^ m[mlen - 1];
    memcpy(sm + 2, m, mlen);
    *smlen = mlen + 2;
    return 0;
}
int crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                     unsigned long long smlen, const unsigned char *pk) {
    if (sm[1] != (pk[0] ^ sm[smlen - 1])) return -1;
    memcpy(m, sm + 2, *mlen = smlen - 2);
    return 0;
}
"""


@pytest.fixture(scope="module")
def design(tmp_path_factory):
    before = {path: path.read_bytes() for path in TOY.iterdir()}
    folder = dse.import_design(TOY, tmp_path_factory.mktemp("imported") / "My toy")
    assert {path: path.read_bytes() for path in TOY.iterdir()} == before
    return folder


@pytest.fixture(scope="module")
def config(design):
    return load_config(design)


def answers(folder, *operations):
    sources = find_sources([folder], [], [], [])
    return nist_answers(sources, find_api(sources), operations)


def test_it_finds_the_operations_their_coins_and_their_secrets(design):
    operations = yaml.safe_load((design / "design.yaml").read_text())["operations"]
    assert [each["top"] for each in operations.values()] == [
        f"crypto_kem_{op}" for op in ("keypair", "enc", "dec")
    ]
    assert operations["enc"]["arguments"]["coins"] == {"length": 32, "secret": True}
    assert operations["dec"]["arguments"]["sk"] == {"length": 48, "secret": [[0, 16]]}


def test_an_operation_whose_secret_decides_its_timing_is_not_marked_and_the_place_is_named(design, config):
    assert [config.instance.is_constant_time(each) for each in config.operations] == [False, True, True]
    leak = json.loads((design / "import.json").read_text())["operations"]["keygen"]["leak"]
    assert leak.startswith("kem.c:37: a secret decides when this loop ends, `while (seed[0] & 1)")


def test_the_templates_keep_names_comments_and_the_licence(design):
    kem, hashing = ((design / f"{name}.c.j2").read_text() for name in ("kem", "hash"))
    assert "#define SEED_BYTES (2 * 8)" in kem and "hash(pk, 32, seed, SEED_BYTES);" in kem
    assert "/* A secret decides this. */" in kem and "Copyright nobody" in hashing
    assert "malloc" not in hashing and "mix_kem(" in kem and "mix(" in hashing
    assert (design / "LICENSE").read_bytes() == (TOY / "LICENSE").read_bytes()


def test_the_cases_are_nists_seeds_with_tampered_ciphertexts(config):
    generator = NistDrbg(master_generator().randombytes(SEED_BYTES))
    generator.draw([16])
    assert config.kernel(config.variant("enc")).gate[0].inputs["coins"] == generator.draw([16, 16])
    first, *_, tampered, _ = config.kernel(config.variant("dec")).gate
    assert tampered.inputs["ct"] != first.inputs["ct"] and tampered.expected["ss"] != first.expected["ss"]


def test_keccak_is_known_by_its_behaviour(config):
    assert config.design.switch("keccak").functions == ("stir",)


@pytest.mark.parametrize(("effect", "found"), [("", ["stir"]), ("calls++;", [])])
def test_a_permutation_that_also_changes_a_global_is_not_replaced(effect, found):
    text = (TOY / "hash.c").read_text().replace('"hash.h"', "<stdint.h>\nstatic int calls;")
    text = text[: text.index("\n}\n", text.index("void stir"))] + f"{effect}\n}}\n"
    with opened(
        text + "int top(void) { uint64_t s[25] = {1}; stir(s); return calls; }\n", ["top"]
    ) as program:
        assert Keccak(program).functions == found


def test_sharing_and_the_bundled_keccak_are_what_their_snapshot_shows(config):
    variant = config.variant("dec", values={"share_stir": True, "keccak": "bundled"})
    (text,) = render(config.instance, variant).sources.values()
    # The bundled rounds have tests of their own.
    text = text[text.index("/* Keccak-f[1600], under another name") :]
    matches_snapshot(FOLDER / "sharing.txt", tidy(text))


def test_the_suggested_variant_has_one_permutation_and_a_far_lower_lap(design):
    baseline, suggested = (
        dse.run(design, "dec", variant=each, backend="builtin") for each in ("baseline", "suggested")
    )
    assert suggested["status"] == "ok" and suggested["lap"] < baseline["lap"] / 8
    assert suggested["lut"] < 7000  # A permutation takes over 4,000.


def test_the_vitis_backend_takes_its_c(design, double):
    assert dse.run(design, "enc", variant="suggested", backend="vitis")["status"] == "ok"


def test_an_edit_that_changes_the_answers_is_caught(design, tmp_path):
    copy = shutil.copytree(design, tmp_path / "copy")
    (copy / "hash.c.j2").write_text((copy / "hash.c.j2").read_text().replace("0x36", "0x37"))
    edited = load_config(copy)
    assert run_gate(edited.kernel(edited.variant("dec"))).outcome == "wrong"


def test_importing_again_never_overwrites_an_edit(design, tmp_path):
    copy = shutil.copytree(design, tmp_path / "copy")
    with (copy / "design.yaml").open("a") as manifest:
        manifest.write("  mine: {kind: code, description: My own.}\n")
    before = {path: path.read_bytes() for path in copy.iterdir()}
    with pytest.raises(InputError, match=r"design\.yaml would be overwritten.*another folder"):
        dse.import_design(TOY, copy)
    assert {path: path.read_bytes() for path in copy.iterdir()} == before


def test_damaged_answers_are_named(design, tmp_path):
    copy = shutil.copytree(design, tmp_path / "copy")
    (copy / "answers.json.gz").write_bytes((copy / "answers.json.gz").read_bytes()[:-40])
    with pytest.raises(InputError, match=r"answers\.json\.gz is damaged"):
        dse.run(copy, "dec")


def test_an_rsp_file_beside_the_code_must_agree_with_it(config, tmp_path):
    keygen, enc = (config.kernel(config.variant(each)).gate[0].expected for each in ("keygen", "enc"))
    record = {"count": 0, "seed": master_generator().randombytes(SEED_BYTES), **keygen, **enc}
    copy = shutil.copytree(TOY, tmp_path / "toy")
    (copy / "a.rsp").write_text(f"# toy\n\n{record_text(record)}")
    (copy / "b.rsp").write_text(record_text(record | {"ss": bytes(16)}))
    with pytest.raises(InputError, match=r"b\.rsp:6: the code gives another 'ss'"):
        answers(copy, "enc")


def test_signed_messages_are_taken_and_an_uneven_draw_leaves_only_its_operation_out(tmp_path):
    sizes = "".join(f"#define CRYPTO_{name}BYTES 4\n" for name in ("PUBLICKEY", "SECRETKEY", ""))
    heads = [part.partition("{")[0] for part in SIGNING.split("\nint ")[1:]]
    (tmp_path / "api.h").write_text(sizes + "".join(f"int {head};\n" for head in heads))
    (tmp_path / "sign.c").write_text(SIGNING)
    found = answers(tmp_path, "keygen", "sign", "verify")
    assert [each.name for each in found.operations] == ["keygen", "verify"] and "varies" in found.refused[
        "sign"
    ]
    good, forged = found.cases["verify"].samples[1], found.cases["verify"].gate[0]
    assert good.expected["m"] == good.inputs["sm"][2:] and len(good.expected["m"]) == 66
    assert (forged.returns, forged.expected) == (-1, {})
