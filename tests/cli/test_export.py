"""What `export` checks before it writes, and what it says of that."""

import json
import shlex
from pathlib import Path

import pytest

import dse
from dse.actions import export
from dse.config import load_config
from dse.designs import bundled_designs

EXPORT = ("export", "config.yaml", "--out", "ex")


def refused(lab, *words):
    result = lab(*EXPORT, *words)
    assert result.status == 1 and not Path("ex").exists()
    return result.err


def described():
    return json.loads(Path("ex/variant.json").read_text()), Path("ex/REBUILD.md").read_text()


def test_what_only_the_full_check_finds_is_refused(lab):
    lab.edit_template("    return 0;", "volatile int big = 1 << 30; big *= 4; return 0;")
    assert "fails the full check" in refused(lab)


@pytest.mark.parametrize(
    "misdeed",
    [
        {"stage": "hls", "do": "wrong"},
        {"stage": "hls", "do": "timeout"},
        {"stage": "cosim", "do": "wrong"},
        {"stage": "cosim", "do": "failed"},
    ],
)
def test_verilog_that_does_not_pass_is_refused(lab, misdeed):
    lab.script(misdeed)
    assert f"at {misdeed['stage']} on the builtin backend" in refused(lab)


def test_an_export_says_whether_its_verilog_was_simulated(lab):
    assert lab(*EXPORT).status == 0
    manifest, readme = described()
    assert manifest["verilog"]["rtl"]["simulated"] and manifest["full_check"]["cases"] > 100
    assert "`rtl/` was simulated" in readme and "it is not constant time" in readme
    lab.configure(cosim_budget=0)
    assert "rtl/ was not simulated" in lab(*EXPORT).err
    manifest, readme = described()
    assert not manifest["verilog"]["rtl"]["simulated"] and "`rtl/` was not simulated" in readme


@pytest.mark.parametrize("folder", ["results/small", "elsewhere"])
def test_what_a_sweep_found_wrong_is_refused_until_its_c_changes(lab, folder):
    lab.script({"stage": "cosim", "matches": "PIPELINE", "do": "wrong"})
    lab.sweep("--trials", 2, "--backend", "vitis", "--out", folder)
    lab.script()
    words = ("--variant", "paper", *["--from", folder] * (folder == "elsewhere"))
    assert "found it wrong at cosim on the vitis backend" in refused(lab, *words)
    Path(folder, "sweep.sqlite").rename("away")
    assert "found it wrong" in refused(lab, *words)
    Path("away").rename(Path(folder, "sweep.sqlite"))
    lab.edit_template("each:", "every:")
    assert lab(*EXPORT, *words).status == 0


def test_an_export_lists_what_is_public_and_what_it_assumes(lab):
    manifest = lab.design / "design.yaml"
    text = manifest.read_text().replace("length: n}", "length: n, secret: true}")
    manifest.write_text(text.replace("  scale:\n", "  scale:\n    constant_time: true\n"))
    (lab.design / "assumptions.md").write_text("It trusts a to be small.\n")
    lab.edit_template(
        "    return 0;", "    #pragma DSE PUBLIC variable=r // the result is sent\n    return 0;"
    )
    assert lab(*EXPORT).status == 0
    manifest, readme = described()
    (public,) = manifest["declared_public"]
    assert "the result is sent" in public and public in readme
    assert "PUBLIC" in Path("ex/src/scale.c").read_text().splitlines()[int(public.split(":")[1]) - 1]
    assert "secret input `a`" in readme and "It trusts a to be small." in readme


def test_each_bundled_design_with_a_secret_key_says_what_it_trusts():
    configs = [load_config(name) for name in bundled_designs()]
    keyed = [each for each in configs if "keygen" in each.design.operations]
    assert len(keyed) == 6 and all("trusts" in export._assumptions(each) for each in keyed)


@pytest.mark.parametrize("source", ["results/small", "results/small/results.csv"])
@pytest.mark.parametrize("values", ['[p, "x,y=z", "007", "a,pipeline=true"]', """[inf, '"007"', p]"""])
def test_the_printed_command_exports_the_variant_whatever_its_values(lab, source, values):
    manifest = lab.design / "design.yaml"
    manifest.write_text(
        manifest.read_text() + f"  odd: {{kind: code, description: d, values: {values}, default: p}}\n"
    )
    lab.configure(switches={"form": "product", "pipeline": True, "lanes": 2}, cosim_budget=0)
    lab.sweep("--confirm", "none")
    for variant in lab.rows()["variant"]:
        words = shlex.split(dse.details(source, variant, config="config.yaml").export_command)
        words += ["--set", "pipeline=true,lanes=2"]
        assert variant in lab(*words[1:]).out


@pytest.mark.parametrize(
    "words",
    [
        (*EXPORT, "--operation", "scale", "--operation", "square"),
        (*EXPORT, "--out=other"),
        ("run", "config.yaml", "--clock", 3, "--clock", 4),
        ("front", "results", "--operation", "scale", "--operation", "square"),
        ("sweep", "config.yaml", "--trials", 1, "--trials", 2),
    ],
)
def test_a_repeated_option_of_one_value_is_refused(lab, words):
    result = lab(*words)
    assert result.status == 2 and "is given 2 times" in result.err
