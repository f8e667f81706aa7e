"""The check of wipes, on a small design that can leave a secret in each kind of place."""

import json
import shutil
from dataclasses import fields, replace
from pathlib import Path

import pytest

import dse
from dse.backends.builtin.residue import describe_residue
from dse.backends.builtin.simulation import simulate
from dse.cli import main
from dse.config import load_config
from dse.designs import Space
from dse.errors import InputError
from dse.hls import Target, compile_c
from dse.results.hashes import source_hash
from dse.system.cache import content_key
from tests.support.toy import write_design

FILES = {
    "design.yaml": """\
format: 1
name: wiper
operations:
  mix:
    top: mix
    returns: void
    wipes: leaves != "unclaimed"
    arguments:
      r: {length: 9, direction: out}
      key: {length: 9, secret: [[0, 8]]}
switches:
  leaves: {description: What stays., kind: code, values: [nothing, all, unclaimed], default: nothing}
""",
    # Every variant overwrites `words` and `peeked`. The last byte of `key` is public.
    "main.c.j2": """\
#include <stdint.h>
{% set wipes = leaves == "nothing" %}

static void reverse(uint8_t r[9], const uint8_t words[8], int is_real)
{
    #pragma HLS INLINE off
    for (int i = 0; i < 8; i++) {
        #pragma HLS PIPELINE II=3
        const uint8_t first = words[7 - i];
        const uint8_t mixed = first ^ words[words[first & 7] & 7];
        if (is_real) r[i] = mixed;
    }
}

{{ signature }}
{
    uint8_t words[8], spare[8], peeked[8];
    static uint8_t kept = 3;
    for (int pass = 0; pass < 2; pass++) {
        #pragma HLS PIPELINE off
        for (int i = 0; i < 8; i++) {
            #pragma HLS PIPELINE II=1
            const uint8_t byte = key[pass ? 8 : i];
            words[i] = peeked[i] = byte;
            if ({{ 1 if wipes else "!pass || i != 5" }}) spare[i] = byte;
        }
        if ({{ 1 if wipes else "!pass" }}) reverse(r, words, !pass);
        uint8_t seen = spare[(key[8] & 1) * 2];
        if ({{ 1 if wipes else "!pass" }}) seen ^= peeked[key[8] & 7];
        if (!pass) r[8] = seen;
        /* As reverse() has set it, so that a call reads what the last one kept. */
        if (!pass && kept == 77) r[0] = words[7] ^ words[words[words[7] & 7] & 7];
        if ({{ 1 if wipes else "!pass" }}) kept = words[1];
    }
}
""",
}


@pytest.fixture
def design(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return str(write_design(tmp_path / "wiper", FILES))


def kernel_of(design, leaves):
    config = load_config(design)
    return config.kernel(Space(config.instance, "mix").variant({"leaves": leaves}))


@pytest.mark.parametrize("simulator", ["verilator", "cxxrtl"])
@pytest.mark.parametrize("leaves", ["nothing", "all"])
def test_each_simulator_finds_what_stays_and_only_that(design, simulator, leaves):
    if simulator == "verilator" and not shutil.which("verilator"):
        pytest.skip("verilator is not on PATH")
    kernel = kernel_of(design, leaves)
    compiled = compile_c(kernel.sources, "mix", Target(3.3))
    run = simulate(compiled.rtl(), kernel, kernel.gate[:1], 1000, simulator, kernel.wipes)
    assert run.failure is None
    if leaves == "nothing":
        assert run.residue is None
        return
    reason = describe_residue(compiled, run.residue)
    assert "'spare' in mix (1 word, from element 5, of spare_memory.words)" in reason
    assert "'kept' in mix (kept_reg)" in reason
    assert "the output register of the memory 'peeked' in mix" in reason
    assert "a pipeline register of 'words_data' in reverse" in reason
    assert not {"words_memory.words", "peeked_memory.words"} & set(run.residue.words)


def test_a_variant_that_leaves_a_secret_is_wrong_at_cosim(design):
    row = dse.run(design, switches={"leaves": "all"}, stage="cosim")
    assert (row["stage"], row["status"], row["wipe_verified"]) == ("cosim", "wrong", False)
    assert row["reason"].startswith("secrets stay behind") and "'spare' in mix" in row["reason"]


def test_a_wipe_that_holds_shows_in_the_row_in_verify_and_in_the_export(design, capsys):
    def printed(*words):
        with pytest.raises(SystemExit) as ended:
            main(words)
        assert not ended.value.code
        return capsys.readouterr().out

    assert dse.run(design, stage="cosim")["wipe_verified"]
    assert not dse.run(design, stage="hls")["wipe_verified"]
    for words, said in [(["--rtl"], "leave the same registers"), ([], "only with --rtl")]:
        assert said in printed("verify", design, *words)
    printed("export", design, "--out", "ex")
    assert json.loads(Path("ex/variant.json").read_text())["wipe_verified"]
    assert "Vitis's Verilog is not checked this way" in Path("ex/REBUILD.md").read_text()


def test_only_a_claim_changes_the_hash_of_a_kernel(design):
    plain, claiming = kernel_of(design, "unclaimed"), kernel_of(design, "all")
    released = {each.name: getattr(plain, each.name) for each in fields(plain)}
    for later in ("secrets", "wipes", "service", "extra_seconds", "header_lines"):
        del released[later]
    assert plain == replace(claiming, wipes=())
    assert source_hash(plain) == content_key(released)[:16] != source_hash(claiming)


def test_the_runs_differ_in_secret_bytes_alone(design):
    (group,) = kernel_of(design, "all").wipes
    keys = [case.inputs["key"] for case in group]
    assert len({key[:8] for key in keys}) == 4 and len({key[8:] for key in keys}) == 1


def test_a_wipe_needs_a_secret(tmp_path):
    design = write_design(tmp_path / "open", FILES, {", secret: [[0, 8]]": ""})
    with pytest.raises(InputError, match="mix wipes, but no input is 'secret'"):
        kernel_of(str(design), "nothing")
