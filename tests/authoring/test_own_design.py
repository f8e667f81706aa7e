"""`init` and `lint`: a user's own design, outside the package."""

import json
from pathlib import Path

import pytest

import dse
from dse.config import load_config
from dse.designs import bundled_designs, render
from dse.programs.scheduler import drafting

LINT = ("lint", "work/configs/toy.yaml")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def edit(path, old, new):
    """Gives the edit's `file:line`."""
    path = Path(path).resolve()
    before, found, after = path.read_text().partition(old)
    assert found
    path.write_text(before + new + after)
    return f"{path}:{len(before.split(chr(10)))}"


def test_the_starter_is_clean_and_its_variants_agree_with_its_baseline(lab):
    assert "pqc-dse sweep configs/toy.yaml" in lab("init", "work", "--design", "Toy").out
    assert lab(*LINT) == (0, "toy: no mistakes found.\n", "")
    edit("work/designs/toy/product/output.c.j2", "sum = 0", "sum = 1")
    (mistake,) = dse.lint("work/configs/toy.yaml")
    assert "main.c.j2:13: multiply with order=output does not pass the gate: case" in mistake


def test_the_notebooks_find_their_results(lab):
    assert dse.init("work") == Path("work/configs/ntru.yaml")
    for notebook in ("1-browse-fronts", "3-which-switches-matter"):
        assert "../results/reference" in Path(f"work/notebooks/{notebook}.ipynb").read_text()
    assert Path("work/results/reference/ntruhrss701/sweep.sqlite").is_file()
    assert dse.show("work/results/reference/paper", "table5.md").text.endswith("table5.md")


@pytest.mark.parametrize("name", bundled_designs())
def test_a_copy_renders_as_its_original_and_needs_none_of_its_files(tmp_path, name):
    copy, original = load_config(dse.init(tmp_path, from_design=name)), load_config(name)
    assert copy.design.name == f"my_{name}".replace("-", "_")
    assert all(folder.is_relative_to(tmp_path.resolve()) for folder in copy.design.folders[:-1])
    assert list(copy.design.presets) == list(original.design.presets)
    preset = list(original.design.presets)[-1]
    with drafting():
        kernels = [
            render(each.instance, each.variant(each.operations[0], preset)) for each in (copy, original)
        ]
    assert kernels[0] == kernels[1]


def test_init_overwrites_nothing(lab):
    lab("init", "work", "--design", "toy")
    assert "lacks nothing" in lab("init", "work", "--design", "toy").out
    edit("work/configs/ntru.yaml", "trials: 40", "trials: 7")
    edit("work/designs/toy/design.yaml", "n: 64", "n: 32")
    Path("work/configs/saber.yaml").unlink()
    Path("work/configs/saber.yaml").symlink_to(lab.folder / "elsewhere.yaml")
    before = contents(lab.folder)

    again = lab("init", "work")
    assert again.status == 0
    assert "left as they are: configs/ntru.yaml, configs/saber.yaml" in again.out
    for words in (("--design", "toy"), ("--design", "toy", "--from", "kyber")):
        refused = lab("init", "work", *words)
        assert (refused.status, "is there already" in refused.err) == (2, True)
    assert contents(lab.folder) == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("config.yaml",), "config.yaml is in the way"),
        (("config.yaml/work",), "config.yaml is in the way"),
        (("work", "--design", "../out"), "--design: '../out' cannot name a design"),
        (("work", "--design", ""), "--design: '' cannot name a design"),
        (("work", "--design", "Kyber"), "copy it with --from kyber"),
        (("work", "--design", "ntt-vector"), "--design: 'ntt-vector' is a bundled config"),
        (("work", "--design", "Reference"), "would hide those in results/reference"),
        (("work", "--from", "kiber"), "--from: unknown design 'kiber'. The nearest is 'kyber'"),
    ],
)
def test_bad_input_to_init_writes_nothing(lab, words, message):
    before = sorted(lab.folder.iterdir())
    result = lab("init", *words)
    assert (result.status, message in result.err) == (2, True), result
    assert sorted(lab.folder.iterdir()) == before


def test_lint_finds_a_misspelt_name_off_the_baseline(lab):
    dse.init("work", design="toy")
    where = edit("work/designs/toy/product/output.c.j2", "lanes=lanes", "lanes=lane")
    result = lab(*LINT, "--json")
    (finding,) = json.loads(result.out)
    assert result.status == 1
    assert finding.startswith(f"{where}: unknown name 'lane'. The nearest is 'lanes'.")


@pytest.mark.parametrize("order", ["operand", "output"])
def test_lint_finds_the_template_line_that_does_not_compile(lab, order):
    config = dse.init("work", design="toy")
    where = edit(f"work/designs/toy/product/{order}.c.j2", "b[i]", "misspelt[i]")
    (mistake,) = dse.lint(config)
    assert mistake.startswith(f"{where}: ") and "does not compile" in mistake


def test_lint_finds_an_idle_switch_and_a_directive_that_changes_the_c(lab):
    config = dse.init("work", design="toy")
    unused = edit(
        "work/designs/toy/design.yaml", "  order:", "  spare: {kind: code, description: x}\n  order:"
    )
    changed = edit("work/designs/toy/main.c.j2", "own_a[i] = a[i];", "own_a[i] = a[i] + {{ lanes }} * 0;")
    result = lab(*LINT)
    assert result.status == 1
    assert f"{unused}: the switch 'spare' changes nothing" in result.out
    assert f"{changed}: the switch 'lanes' is a directive, but 2 changes the C" in result.out
    assert "2 mistakes found" in result.out
    assert len(dse.lint(config, switches="Spare")) == 1
