"""Files that name Kyber's engines or Saber's streamed engine, as the first release allowed."""

from pathlib import Path

import pytest

import dse
from dse.config import load_config
from dse.designs import load_design
from dse.designs.render import needed_source
from dse.errors import InputError


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, text):
    (path := Path(name).absolute()).parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("design", "old", "new"),
    [
        ("kyber", "architecture: engines", {"architecture": ("units",)}),
        ("ml-kem", "Architecture: 'Engines, sequential'", {"architecture": ("sequential", "units")}),
        ("ml-kem", "Engine-Butterflies: [2, 8]", {"butterflies": (2, 8)}),
        ("saber", "architecture: [streamed, units], drain_lanes: 8", {"architecture": ("units",)}),
        ("saber", "rotation_lanes: [64, 0x80, 256]", {"butterflies": (4, 8, 16)}),
    ],
)
def test_a_config_is_read_with_the_successors_and_says_so_once(design, old, new, caplog):
    path = saved("old.yaml", f"design: {design}\nswitches: {{{old}}}\n")
    assert load_config(path).switches == load_config(path).switches == new
    (note,) = caplog.messages
    assert note.startswith(f"{path} names hardware") and "is now architecture=units" in note
    assert ".py" not in note.removeprefix(str(path))


@pytest.mark.parametrize(
    "text",
    [
        "design: kyber\nswitches: {matrix: streamed, architecture: 'units, sequential'}",
        "design: ntru\nswitches: {rotation_folds: 2}",
    ],
)
def test_a_config_of_today_gets_no_note(text, caplog):
    assert load_config(saved("new.yaml", text)).switches and not caplog.messages


@pytest.mark.parametrize(
    ("switches", "message"),
    [
        ("rotation_lanes: 32", r"old.yaml:2: unknown value of rotation_lanes '32'.*64, 128, 256"),
        ("rotation_lanes: 64, butterflies: 8", r"old.yaml:2: .* now butterflies=4/8/16, which is given too"),
    ],
)
def test_what_had_no_meaning_or_has_two_is_refused(switches, message):
    with pytest.raises(InputError, match=message):
        load_config(saved("old.yaml", f"design: saber\nswitches: {{{switches}}}\n"))


def test_the_presets_of_a_design_that_extends_saber(caplog):
    saved("mine/design.yaml", "extends: saber")
    saved(
        "mine/presets.yaml",
        """
        presets:
          lean:
            switches: {architecture: streamed, rotation_lanes: 128, drain_lanes: 32}
            operations: {dec: {switches: {rotation_lanes: 256}}}
        """,
    )
    config = load_config("mine")
    assert [config.variant(each, "lean").changed for each in ("enc", "dec")] == [
        {"architecture": "units", "butterflies": count} for count in (8, 16)
    ]
    assert len(caplog.messages) == 1


def test_a_manifest_that_narrows_the_old_switches_and_has_rules_on_them():
    saved(
        "mine/design.yaml",
        """
        extends: ml-kem
        switches:
          architecture: {default: engines}
          engine_butterflies: {values: [2, 8], default: 8}
          mine: {description: Mine., kind: code, when: architecture == "engines" and engine_butterflies > 2}
        """,
    )
    space = load_config("mine").space("enc")
    assert {
        "architecture": "units",
        "butterflies": 8,
        "mine": False,
    }.items() <= space.variant().applied.items()
    assert "mine" not in space.variant({"butterflies": 2}).applied
    assert {"best", "small"} & space.instance.design.presets.keys() == {"best"}


def test_a_manifest_that_repeats_its_bases_old_lists():
    saved("mine/own.py", "def own(): return 1")
    saved(
        "mine/design.yaml",
        """
        extends: kyber
        helpers: [compression.py, engines/schedule.py, engines/tables.py, own.py]
        switch_groups:
          - {file: common/pipeline.yaml, when: architecture == "sequential"}
          - {file: common/auto_pipeline.yaml, when: architecture == "sequential"}
          - {file: common/keccak.yaml, when: architecture == "sequential"}
          - {file: common/ntt.yaml, when: architecture == "sequential" and not verilog_ntt and not ntt_2x2}
          - {file: common/ntt_2x2.yaml, when: architecture == "sequential" and not verilog_ntt}
          - {file: common/reduction.yaml, when: architecture == "sequential"}
        """,
    )
    mine, base = load_config("mine", param_set="kyber512"), load_config("kyber", param_set="kyber512")
    sources = [needed_source(each.instance, each.variant("keygen", "small")) for each in (mine, base)]
    assert sources[0] == sources[1] and mine.design.helpers[-1].name == "own.py"


def test_a_design_may_use_an_old_name_for_a_switch_of_its_own(caplog):
    saved("mine/design.yaml", "extends: saber\nswitches: {drain_lanes: {description: Mine., kind: code}}")
    assert (
        load_design("./mine").values({"drain_lanes": "on"}) == {"drain_lanes": True} and not caplog.messages
    )


@pytest.mark.parametrize(
    ("design", "name", "value", "message"),
    [
        ("ml-kem", "architecture", "Engines", "architecture=engines is now architecture=units"),
        ("kyber", "engine-butterflies", 8, "engine_butterflies is now butterflies"),
        ("saber", "rotation_lanes", 64, "rotation_lanes=64/128/256 is now butterflies=4/8/16"),
        ("saber", "drain_lanes", 8, "drain_lanes is gone, with no successor"),
    ],
)
def test_a_command_and_the_api_name_the_successor(design, name, value, message, lab):
    printed = lab("run", design, "--operation", "enc", "--set", f"{name}={value}")
    assert printed.status == 2 and message in " ".join(printed.err.split())
    with pytest.raises(InputError, match=message):
        dse.run(design, "enc", switches={name: value})


def test_a_sweep_keeps_its_rows_of_a_retired_switch_whole():
    body = "{{ signature }} { r[0] = (uint8_t)(a[0] + NAME - NAME); return 0; }"
    manifest = "operations: {f: {arguments: {r: {length: 1, direction: out}, a: {length: 1}}}}\n"
    switch = "switches: {NAME: {description: A term., kind: code, values: [1, 2], default: 1}}\n"
    saved("config.yaml", "design: ./mine\nswitches: {old: 2}")
    for name, more in (("old", ""), ("new", "retired: {old: {successor: new}}")):
        saved("mine/main.c.j2", "#include <stdint.h>\n" + body.replace("NAME", "{{ " + name + " }}"))
        saved("mine/design.yaml", manifest + switch.replace("NAME", name) + more)
        dse.sweep("config.yaml", out="out", trials=1, jobs=1, backend="builtin", confirm="none", quiet=True)
    old, new = dse.load("out", stale=True).to_dict("records")
    assert (old["switch.old"], old["stale"]) == (2, "the design no longer has this variant")
    assert (new["switch.new"], new["status"]) == (2, "ok") and old["cycles"] == new["cycles"]
