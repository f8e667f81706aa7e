import importlib
import json
import shlex
import subprocess
import sys

import pytest
from typer.main import get_command

import dse
from dse.build.choice import Choice
from dse.build.verification import verify
from dse.cli import COMMANDS, build_app
from dse.config import load_config

RUN = ("run", "config.yaml", "--operation", "scale")
EXPORT = ("export", "config.yaml", "--operation", "scale", "--out", "ex")


def test_help_imports_nothing_heavy():
    program = "import sys, dse.cli; dse.cli.build_app(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert not {"numpy", "pandas", "pydantic", "jinja2", "optuna", "matplotlib"} & set(loaded.stdout.split())


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example(lab, name):
    result = lab(name, "--help")
    assert result.status == 0
    assert f"pqc-dse {name}" in result.out.partition("Examples:")[2]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_example_parses(name):
    command = get_command(build_app()).commands[name]
    for example in importlib.import_module(f"dse.cli.{name}").EXAMPLES:
        words = shlex.split(example)
        assert words[:2] == ["pqc-dse", name]
        command.make_context(name, words[2:])


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("sw", "sweep switches"),
        ("sweep ml-", "ml-dsa ml-kem"),
        ("sweep conf", ""),
        ("sweep ntru --sta", "--stage"),
        ("sweep ntru --stage n", "netlist"),
        ("export ntru --backend ", "auto builtin vitis"),
        ("run ntru --operation ", "keygen enc dec"),
        ("run config.yaml --variant ", "baseline paper knee"),
        ("run tiny --set pipe", "pipeline=false pipeline=true"),
        ("run absent.yaml --operation ", ""),
    ],
)
def test_shell_completion(lab, monkeypatch, line, offered):
    monkeypatch.setenv("_PQC_DSE_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"pqc-dse {line}")
    monkeypatch.setenv("COMP_CWORD", str(len(line.split(" "))))
    result = lab()
    assert (result.out.split(), result.err) == (offered.split(), "")


def test_version(lab):
    assert lab("--version").out.startswith("pqc-dse 0.")


def test_run_prints_the_last_stage_as_json_alone(lab):
    result = lab(*RUN, "--variant", "paper", "--set", "lanes=8", "--stage", "netlist", "--json")
    row = json.loads(result.out)
    assert result.status == 0
    assert (row["stage"], row["switch.lanes"], row["preset"], row["pareto"]) == ("netlist", 8, None, None)
    assert (row["clock_ns"], row["timing_met"], row["wall_us"]) == (4, False, 0.028)


def test_run_fails_for_a_wrong_variant_but_not_for_a_large_one(lab):
    wrong = lab(*RUN, "--set", "form=broken")
    assert wrong.status == 1
    assert "hls: wrong: case" in wrong.out
    lab.configure(limits={"lut": 10})
    large = lab(*RUN)
    assert large.status == 0
    assert "lut 130 is over the limit of 10" in large.out


def test_setting_an_idle_switch_is_remarked_on(lab):
    assert "--set lanes has no effect" in lab(*RUN, "--set", "lanes=4").err


def test_an_id_is_found_in_the_cache_or_in_a_sweep(lab, monkeypatch):
    lab.sweep("--trials", 2, "--out", "swept")
    identity = json.loads(lab(*RUN, "--variant", "paper", "--json").out)["variant"]
    assert json.loads(lab(*RUN, "--variant", identity, "--json").out)["preset"] == "paper"
    monkeypatch.setenv("PQC_DSE_CACHE", str(lab.folder / "empty"))
    unknown = lab(*RUN, "--variant", identity)
    assert (unknown.status, "--from DIR" in unknown.err) == (2, True)
    assert json.loads(lab(*RUN, "--variant", identity, "--from", "swept", "--json").out)["preset"] == "paper"


def test_switches_lists_them(lab):
    lab.configure(switches={"lanes": [2, 4]})
    lanes = json.loads(lab("switches", "config.yaml", "--json").out)[1]
    assert (lanes["name"], lanes["kind"], lanes["values"]) == ("lanes", "directive", [1, 2, 4, 8])
    assert (lanes["searched"], lanes["when"]) == ([2, 4], "pipeline")
    assert "lanes = 1* | 2 | 4 | 8" in lab("switches", "config.yaml").out


def test_switches_gives_a_core_only_its_own(lab):
    shown = lab("switches", "ml-kem", "--operation", "all").out
    assert all(word in shown for word in ("butterflies =", "best:", "serves_enc = 1"))
    assert not any(word in shown for word in ("ntt_loops", "architecture = ", "paper:", "reference's loops"))


def test_verify_checks_c_and_rtl_whatever_the_budget(lab):
    lab.configure(cosim_budget=0)
    result = lab("verify", "config.yaml", "--rtl", "--json")
    assert [(found["level"], found["status"]) for found in json.loads(result.out)] == [
        ("c", "ok"),
        ("schedule", "ok"),
        ("rtl", "ok"),
    ]
    lab.script({"stage": "cosim", "do": "wrong"})
    assert lab("verify", "config.yaml").status == 0
    assert lab("verify", "config.yaml", "--rtl").status == 1
    assert lab("verify", "config.yaml", "--set", "form=broken").status == 1


def test_verify_makes_the_timing_check_without_rtl(tmp_path):
    config = dse.init(tmp_path, design="toy")

    def findings():
        found = verify(load_config(config), Choice(), needs_all=False, vectors=None, rtl=False, notify=print)
        return [(each.level, each.status, each.detail) for each in found]

    assert findings()[1][:2] == ("schedule", "ok")
    template = tmp_path / "designs/toy/product/operand.c.j2"
    template.write_text(template.read_text().replace("= b[i];", "= b[i];\n    if (factor == 0) continue;"))
    c, schedule = findings()
    assert (c[1], schedule[1]) == ("ok", "wrong")
    assert schedule[2].startswith(f"{template}:") and "timing leak: a secret decides" in schedule[2]


@pytest.mark.parametrize(("answer", "status"), [("0600", 0), ("0700", 1)])
def test_verify_takes_a_users_vectors(lab, answer, status):
    (lab.folder / "own.rsp").write_text(
        f"count = 0\nfunction = scale\na = 0200{'0' * 124}\nr = {answer}{'0' * 124}\n"
    )
    assert lab("verify", "config.yaml", "--vectors", "own.rsp").status == status


def test_the_knee_of_a_sweep_exports_a_bench_that_passes(lab):
    lab.sweep("--trials", 2)
    assert lab("export", "config.yaml", "--variant", "knee", "--out", "knee").status == 0
    folder = lab.folder / "knee"
    assert (folder / "run.tcl").is_file() and (folder / "rtl" / "pipeline.v").is_file()
    assert "| `r` | `uint16_t` | 32 | out |" in (folder / "REBUILD.md").read_text()
    (rebuild,) = (line for line in (folder / "REBUILD.md").read_text().splitlines() if line.startswith("cc "))
    subprocess.run(rebuild, shell=True, cwd=folder, check=True, capture_output=True)


def test_an_export_replaces_its_own_files_and_spares_the_users(lab):
    folder = lab.folder / "ex"
    lab(*EXPORT)
    (folder / "rtl" / "mine.v").touch()
    assert lab(*EXPORT, "--variant", "paper").status == 0
    assert sorted(path.name for path in (folder / "rtl").iterdir()) == ["mine.v", "pipeline.v"]
    (folder / "src" / "scale.c").write_text("edited")
    assert lab(*EXPORT).status == 2
    assert (folder / "src" / "scale.c").read_text() == "edited"
    assert lab(*EXPORT, "--force").status == 0


def test_a_vitis_only_value_is_left_to_vitis(lab):
    manifest = lab.design / "design.yaml"
    manifest.write_text(
        manifest.read_text().replace("    when: pipeline", "    when: pipeline\n    vitis_only: [2]")
    )
    assert "preset 'paper' is skipped, since lanes=2 needs Vitis" in lab.sweep("--confirm", "none").err
    assert 2 not in set(lab.rows()["switch.lanes"].dropna())
    assert lab(*RUN, "--variant", "paper").status == 2
    assert lab(*RUN, "--variant", "paper", "--backend", "vitis").status == 0
    assert "rtl/ is left out" in lab(*EXPORT, "--variant", "paper").err
    assert (lab.folder / "ex" / "run.tcl").is_file()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("sweep", "config.yml"), "The nearest is 'config.yaml'"),
        (("sweep", "config.yaml", "--operation", "scal"), "The nearest is 'scale'"),
        (
            ("sweep", "config.yaml", "--sampler", "nsga"),
            "--sampler: unknown sampler 'nsga'. The nearest is 'nsga2'",
        ),
        (("sweep", "config.yaml", "--backend", "vitus"), "The nearest is 'vitis'"),
        (("sweep", "config.yaml", "--stage", "cosin"), "The nearest is 'cosim'"),
        (("sweep", "config.yaml", "--confirm", "fronts"), "The nearest is 'front'"),
        (("sweep", "config.yaml", "--part", "xcku6p"), "The nearest is 'xcku5p"),
        (("sweep", "config.yaml", "--trials", "0"), "--trials must be at least 1"),
        (("sweep", "config.yaml", "--jobs", "many"), "--jobs"),
        (("sweep", "config.yaml", "--out", "config.yaml"), "config.yaml cannot be a folder"),
        ((*RUN, "--variant", "papr"), "The nearest is 'paper'"),
        ((*RUN, "--set", "lane=2"), "The nearest is 'lanes'"),
        ((*RUN, "--set", "form=summ"), "--set: unknown value of form 'summ'. The nearest is 'sum'"),
        ((*RUN, "--set", "lanes"), "--set takes SWITCH=VALUE"),
        ((*RUN, "--variant", "v0123456789", "--from", "tiny"), "tiny holds no sweep"),
        ((*EXPORT[:-1], "config.yaml/ex"), "config.yaml is in the way"),
        (("verify", "config.yaml", "--vectors", "absent.rsp"), "absent.rsp"),
        (("cache", "--max-size", "lots"), "'lots' is not a size"),
    ],
)
def test_bad_input_has_status_2_and_writes_nothing(lab, words, message):
    before = sorted(lab.folder.rglob("*"))
    result = lab(*words)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert sorted(lab.folder.rglob("*")) == before


def test_bad_input_leaves_a_stored_sweep_untouched(lab, monkeypatch):
    lab.sweep("--trials", 2)
    before = {path: path.read_bytes() for path in lab.out.iterdir()}
    assert "holds a sweep of tiny small" in lab.sweep("--param-set", "large", "--out", lab.out, status=2).err
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(lab.folder))
        patch.delenv("CC", raising=False)
        assert "no C compiler" in lab.sweep(status=2).err
    lab.edit_template("{{ n }}", "{{ m }}")
    assert "main.c.j2:5" in lab.sweep(status=2).err
    assert {path: path.read_bytes() for path in lab.out.iterdir()} == before


def test_the_cache_is_shown_capped_and_cleared(lab, monkeypatch):
    monkeypatch.setenv("PQC_DSE_CACHE", str(lab.folder / "cache"))

    def size(*words):
        return json.loads(lab("cache", "--json", *words).out)["bytes"]

    lab.sweep("--trials", 2)
    assert size() > 1000 >= size("--max-size", "1kB")
    lab.sweep("--trials", 3)
    assert 0 < size() <= 1000
    assert "capped at 1.0 kB" in lab("cache").out
    assert size("--clear", "--max-size", "none") == 0
    assert "no cap" in lab("cache").out
