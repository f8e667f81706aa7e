import json

import pytest

from dse.cli import main
from tests.support.doubles.install import install_on_path
from tests.support.lab import TINY
from tests.support.paths import DESIGNS


def profile(capsys, *words):
    with pytest.raises(SystemExit) as ended:
        main(["profile", *map(str, words)])
    assert ended.value.code == 0
    return capsys.readouterr().out


def test_the_builtin_backend_names_what_limits_a_loop(capsys):
    words = (TINY, "--operation", "square", "--backend", "builtin", "--variant", "paper", "--set", "lanes=8")
    found = json.loads(profile(capsys, *words, "--json"))
    (top,), (loop,) = found["functions"], found["loops"]
    assert (top["cycles"], top["lut"]) == (found["cycles"], found["lut"])
    assert (loop["name"], loop["ii"], loop["trips_max"]) == ("each", 4, 4)
    assert loop["limit"].startswith("ports: 8 ")
    assert loop["limit"] in profile(capsys, *words)
    assert "Loops" not in profile(capsys, *words, "--loops", 0)


def test_vitis_gives_its_own_reason(capsys, monkeypatch, tmp_path):
    install_on_path(monkeypatch, tmp_path, "2020.2").fail("csynth", "missed_ii")
    design = DESIGNS / "scale"
    out = profile(capsys, design, "--operation", "scale", "--set", "pipeline=true")
    assert "limited memory ports" in out.partition("What limits each")[2]
    assert "counts no calls" in out


def test_a_wrong_variant_has_no_profile(lab):
    result = lab("profile", "config.yaml", "--operation", "scale", "--set", "form=broken", "--json")
    found = json.loads(result.out)
    assert (result.status, found["status"], found["functions"]) == (1, "wrong", None)


def test_the_timeline_is_printed_drawn_and_given_as_data(capsys, tmp_path):
    words = (TINY, "--operation", "square", "--backend", "builtin")
    timeline = json.loads(profile(capsys, *words, "--json"))["timeline"]
    (unit,) = timeline["units"]
    (stretch,) = unit["stretches"]
    assert (stretch["name"], stretch["end"] - stretch["start"]) == ("each", unit["busy_cycles"])
    drawn = tmp_path / "timeline.SVG"
    assert "█" * 20 in profile(capsys, *words, "--timeline", drawn).partition("Timeline of")[2]
    assert "<!-- each -->" in drawn.read_text()

    drawn.write_text("mine")
    for path, complaint in ((drawn, "add --force"), (tmp_path / "timeline.jpg", ".svg, .png or .pdf")):
        with pytest.raises(SystemExit) as ended:
            main(["profile", *map(str, words), "--timeline", str(path)])
        assert ended.value.code and complaint in capsys.readouterr().err
    assert drawn.read_text() == "mine"
