"""What `export` checks before it writes, and what it says of that."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

import dse
from dse.backends.builtin import backend as builtin
from dse.backends.select import make_backend
from dse.config import load_config
from dse.deliver import export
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


def test_from_takes_what_the_readers_take(lab, monkeypatch):
    lab.script({"stage": "cosim", "matches": "PIPELINE", "do": "wrong"})
    lab.sweep("--trials", 2, "--backend", "vitis", "--out", "all/one")
    lab.script()
    Path("all/another").mkdir()
    Path("all/another/results.csv").write_text("a,b\n1,2\n")
    Path("copy.csv").write_bytes(Path("all/one/results.csv").read_bytes())
    table = dse.load("all/one")
    (paper,) = set(table[table["preset"] == "paper"]["variant"])
    for number, source in enumerate(("all/one/results.csv", "all/one/sweep.sqlite", "all", "copy.csv")):
        monkeypatch.setenv("PQC_DSE_CACHE", str(lab.folder / f"empty{number}"))
        for variant in ("paper", paper):
            assert "found it wrong" in refused(lab, "--variant", variant, "--from", source)


def test_the_knee_of_a_folder_of_sweeps_must_be_one(lab):
    lab.sweep("--trials", 1, "--confirm", "none", "--out", "all/one")
    run = ("run", "config.yaml", "--variant", "knee", "--from")
    assert "in all/one is" in lab(*run, "all").err
    Path("all/two").mkdir()
    Path("all/two/results.csv").write_bytes(Path("all/one/results.csv").read_bytes())
    assert lab(*run, "all/two/results.csv").status == 0
    assert "Name one with --from: all/one, all/two" in lab(*run, "all").err


@pytest.mark.parametrize("command", [EXPORT, *((each, "config.yaml") for each in ("run", "verify", "diff"))])
def test_a_from_that_names_no_sweep_is_an_error(lab, command):
    Path("other.csv").write_text("a,b\n1,2\n")
    for source in ("absent", "tiny", "config.yaml", "other.csv"):
        result = lab(*command, "--variant", "paper", "--from", source)
        assert result.status == 2 and "--from: " in result.err and "Give the --out folder" in result.err


def test_only_a_damaged_sweep_of_ours_stops_an_export(lab):
    lab.configure(cosim_budget=0)
    lab.sweep("--trials", 1, "--confirm", "none", "--out", "swept")
    usual = Path("results/small")
    usual.mkdir(parents=True)
    for name in ("results.csv", "sweep.sqlite"):
        whole = Path("swept", name).read_bytes()
        (usual / name).write_bytes(whole[: whole.find(b"\n") + 20 if name == "results.csv" else 200])
        result = lab(*EXPORT)
        assert result.status == 2 and "no sweep found the variant wrong" in result.err
        assert "results/small. Move that away" in result.err
        (usual / name).write_text("a,b\n1,2\n")
        assert lab(*EXPORT).status == 0


def test_the_exported_c_has_the_lines_that_were_checked(lab, monkeypatch):
    monkeypatch.setattr(export.select, "make_backend", make_backend)
    loops = "int k = 0; while (k < (a[0] & 3)) k++;\n do { k++; } while (k < (a[1] & 7));\n"
    lab.edit_template("    return 0;", f"{loops}    return k < 0 ? 1 : __LINE__;")
    assert lab(*EXPORT).status == 0
    assert Path("ex/src/scale.c").read_text().count("LOOP_TRIPCOUNT") >= 2
    (command,) = (line for line in described()[1].splitlines() if line.startswith("cc "))
    subprocess.run(command, shell=True, cwd="ex", check=True, capture_output=True)
    compiled = lab("hls", "ex/src/scale.c", "--top", "scale", "--out", "again")
    assert compiled.status == 0 and "not honoured" not in compiled.err


def test_an_export_counts_the_answers_on_which_its_verilog_was_simulated(lab, monkeypatch):
    monkeypatch.setattr(export.select, "make_backend", make_backend)
    config = load_config("config.yaml")
    gate = len(config.kernel(config.space("scale").variant({})).gate)
    assert lab(*EXPORT).status == 0 and gate > 1
    assert f"`rtl/` was simulated on {gate} known answers," in described()[1]
    monkeypatch.setattr(builtin, "_ONE_RECORD_CYCLES", 0)
    monkeypatch.setenv("PQC_DSE_CACHE", str(lab.folder / "empty"))
    assert lab(*EXPORT).status == 0
    assert "`rtl/` was simulated on 1 known answer," in described()[1]


def test_verilog_that_stays_beside_an_export_is_named(lab):
    lab.configure(cosim_budget=0)
    assert "no part of" not in lab(*EXPORT).err
    Path("ex/rtl/earlier.v").write_text("module earlier; endmodule\n")
    assert "ex/rtl/earlier.v is no part of this export" in lab(*EXPORT).err
    assert Path("ex/rtl/earlier.v").is_file()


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
    assert len(keyed) == 7 and all("trusts" in export._assumptions(each) for each in keyed)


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
