import pytest

import dse


@pytest.fixture
def swept(lab):
    lab.configure(switches={"form": ["product", "sum"]})
    lab.sweep()
    lab.builds()
    return lab


def stale_reasons(lab):
    return dse.load(lab.out, stale=True).query("stage == 'hls'")["stale"].value_counts().to_dict()


def test_an_edit_outdates_only_the_variants_that_it_reaches_until_it_is_undone(swept):
    before = swept.rows()
    swept.edit_template("a[i] + a[i] + a[i]", "2 * a[i] + a[i]")
    assert "5 earlier results set aside as stale" in swept.sweep().err
    assert swept.builds() == ["scale hls"] * 5
    assert stale_reasons(swept) == {"its sources have changed": 5}
    assert sorted(swept.rows(**{"switch.form": "sum"})["lut"]) == [131, 151, 182, 244, 368]

    swept.edit_template("2 * a[i] + a[i]", "a[i] + a[i] + a[i]")
    swept.sweep()
    assert swept.builds() == []
    assert swept.rows().equals(before)


def test_an_operation_that_is_not_swept_is_reviewed_too(swept):
    swept.edit_template("each:", "every:")
    swept.sweep("--operation", "square", "--trials", 1)
    assert set(swept.rows()["operation"]) == {"square"}


def test_a_new_tool_version_outdates_every_row(swept):
    swept.script(version="2")
    swept.sweep()
    assert stale_reasons(swept) == {"the tool has changed": 10}
    assert set(swept.rows()["tool_version"]) == {"2"}
    assert len(swept.rows()) == 11


@pytest.mark.parametrize(
    ("change", "reason", "count"),
    [
        ({"switches": {"form": "sum"}}, "the config's switches rule it out", 5),
        ({"clock_ns": 5}, "the config names other clocks", 10),
        ({"part": "xc7z020-clg400-1"}, "the config names another part", 10),
    ],
)
def test_rows_outside_the_config_are_set_aside_and_come_back(swept, change, reason, count):
    before = swept.rows()
    swept.configure(**change)
    swept.sweep("--trials", 2, "--confirm", "none")
    assert stale_reasons(swept) == {reason: count}
    swept.configure(switches={"form": ["product", "sum"]})
    swept.sweep()
    assert swept.rows().equals(before)


def test_a_value_that_the_design_dropped_is_stale(swept):
    manifest = swept.design / "design.yaml"
    manifest.write_text(manifest.read_text().replace("[1, 2, 4, 8]", "[1, 2, 4]"))
    swept.sweep()
    assert stale_reasons(swept) == {"the design no longer has this variant": 2}


def test_a_new_switch_outdates_nothing(swept):
    manifest = swept.design / "design.yaml"
    manifest.write_text(manifest.read_text() + "  extra: {kind: code, description: Nothing yet.}\n")
    swept.sweep("--trials", 10)
    assert swept.builds() == []
    assert swept.rows(stage="hls")["switch.extra"].tolist() == [False] * 10
