"""The first release's examples of Python, configs and manifests. `make check-released` runs the long ones."""

from pathlib import Path

import pytest
import yaml

import dse
from dse.config import load_config
from dse.designs.render import needed_source, render
from tests.released.archive import unpack
from tests.reports.written import cases
from tests.support.examples import _edited, blocks

GUIDE = "writing-a-design.md"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def config_of(text, name="config.yaml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return load_config(name)


def test_a_config_is_taken_to_the_gate_from_python(example):
    names = {}
    exec(example("config.md", "From Python", "python"), names)
    space = names["space"]
    assert space.count() > len(space.sample(3, 1)) == 3 and next(iter(space)).id


def test_reports_are_read_from_python(example, capsys):
    cases.write("uram_and_two_dies", Path("proj"))
    Path("proj/first").rename("proj/solution1")
    exec(example("reports.md", "Reading Vitis HLS and Vivado reports", "python"), {})
    assert capsys.readouterr().out.splitlines() == [
        "70 9400 ()",
        "hls 60.0 tripcount 9400",
        "cosim 64.0 simulation 9400",
        "route 64.0 simulation 7700",
    ]


@pytest.mark.parametrize(
    ("page", "heading", "key", "shown"),
    [
        ("config.md", "The config", "limits", "60000"),
        ("config.md", "Your own part", "part", "20800"),
        ("clusters.md", "Admission", "admission", "licence_seats=10"),
        ("clusters.md", "SLURM and LSF", "cluster", "TMPDIR=/scratch/$USER"),
        ("vitis.md", "Finding the tools", "vitis", "my-vitis-image"),
        ("schemes/dilithium.md", "The tops", "settings", "1024"),
    ],
)
def test_a_config_is_read(example, page, heading, key, shown):
    text = example(page, heading, "yaml")
    config = config_of(text if "design:" in text else f"design: dilithium\n{text}")
    assert shown in repr(getattr(config.instance if key == "settings" else config, key))


def test_the_smallest_design_is_clean(manual):
    Path("scale").mkdir()
    for block in blocks(manual / "docs" / GUIDE):
        if block.title:
            Path(block.title).write_text(block.text)
    assert dse.lint("scale") == []


def test_the_operations_switches_and_presets_make_a_design(example):
    manifest = {
        "format": 1,
        "constants": {"n": 512, "k": 3, "ct_bytes": 1088, "sk_bytes": 2400},
        "param_sets": {"other": {}, "ntruhps2048509": {}},
        **yaml.safe_load(example(GUIDE, "Operations", "yaml")),
        **yaml.safe_load(example(GUIDE, "Switches", "yaml")),
    }
    manifest["operations"]["enc"] = {"arguments": {"ct": {"length": 1, "direction": "out"}}}
    manifest["switch_groups"].insert(0, "common/pipeline.yaml")
    Path("design.yaml").write_text(yaml.safe_dump(manifest, sort_keys=False))
    Path("presets.yaml").write_text(example(GUIDE, "Presets", "yaml"))
    Path("main.c.j2").touch()
    lanes = [
        load_config("design.yaml", param_set=name).variant(operation, "paper").values["mul_lanes"]
        for name in manifest["param_sets"]
        for operation in ("enc", "dec")
    ]
    assert lanes == [8, 4, 16, 2]


def test_a_design_extends_a_bundled_one(example):
    manifest = yaml.safe_load(example(GUIDE, "Two designs from one set of templates", "yaml"))
    for constants in manifest[
        "param_sets"
    ].values():  # The example left them out, and ab0f9cd needed them too.
        constants |= {"eta1": 2, "du": 10, "dv": 4}
    config = config_of(yaml.safe_dump(manifest | {"default_param_set": "ml-kem-768"}), "mine/design.yaml")
    assert (config.instance.constants["fips"], config.instance.constants["k"]) == (True, 3)
    assert "crypto_kem_enc" in needed_source(config.instance, config.variant("enc", "paper"))


def test_a_blackbox_is_bound(example):
    config = config_of(
        "format: 1\nextends: kyber\n" + example(GUIDE, "Blackboxes", "yaml"), "mine/design.yaml"
    )
    kernel = render(config.instance, config.variant("enc", "baseline", {"verilog_ntt": True}))
    assert "kyber_ntt" in [each.function for each in kernel.blackboxes]


def test_an_oracle_is_named(example):
    config = config_of("format: 1\nextends: ntru\n" + example(GUIDE, "Oracles", "yaml"), "mine/design.yaml")
    assert config.instance.design.oracle.kind == "nist_kem"


def test_the_tutorials_switch_is_added_to_that_releases_copy_of_ml_kem(manual, monkeypatch):
    monkeypatch.chdir(unpack("work", Path()))
    headings = ("Your part and your budget", "A switch of your own")
    edits = (each for each in blocks(manual / "docs/tutorial.md") if each.title and each.heading in headings)
    for block in edits:
        path = Path(block.title)
        path.write_text(_edited(block, path.read_text()) if block.language == "diff" else block.text)
    config = load_config("configs/artix.yaml")
    variants = (config.variant("dec", "best", {"vector_in_luts": value}) for value in (False, True))
    pragma = "BIND_STORAGE variable=vector type=ram_2p impl=lutram"
    assert [pragma in needed_source(config.instance, each) for each in variants] == [False, True]
