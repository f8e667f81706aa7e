"""Clicks through the page of `pqc-dse report` in an offline Chromium, and chooses a design in Firefox too.

It covers the reference results, a sweep of the doubles of Vitis, one full of markup that must stay text, and
one of 5,000 variants.
"""

from __future__ import annotations

import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import Page, expect

import dse
from dse.results.record import write_record
from tests.present.browser.samples import large_sweep
from tests.slow import browsing, choosing, windows
from tests.slow.browsing import Clicker, timed
from tests.support.doubles.install import install_on_path
from tests.support.paths import DESIGNS, ROOT
from tests.support.toy import write_design

MARKUP = (
    "</script><script>alert(1)</script><img src=planted onerror=alert(2)><a href='planted'>x</a>"
    '<!-- "&amp $x$ %{y} ![a](planted)'
)
_FOLDER_MARKUP = "<img src=planted onerror=alert(3)>"
_PLANTED = "[src=planted], [href=planted], [*|href=planted], [onerror]"


def _command(*words: object, folder: Path | None = None) -> None:
    subprocess.run([sys.executable, "-m", "dse", *map(str, words)], cwd=folder, check=True)


def _open(page: Page, folder: Path, out: Path, *options: str) -> Clicker:
    with timed(f"{out.name} is written"):
        _command("report", folder, "--out", out, *options)
    with timed(f"{out.name} opens"):
        page.goto(out.as_uri())
        expect(page.locator(".picked")).to_have_attribute("aria-busy", "false")
    return Clicker(page.locator("#browser"), dse.load(folder))


def _check_export(clicker: Clicker, variant: str, scratch: Path) -> None:
    """The command is run as it is shown, in a folder that holds nothing."""
    _, *words = shlex.split(clicker.tab("Export").locator(".command").text_content() or "")
    empty = Path(tempfile.mkdtemp(dir=scratch))
    _command(*words, folder=empty)
    (manifest,) = empty.glob("export/*/variant.json")
    assert json.loads(manifest.read_text())["variant"] == variant


def check_reference(page: Page, reference: Path, scratch: Path, screenshots: Path | None) -> None:
    table, before = browsing.load_reference(reference), browsing.contents(reference)
    clicker = _open(page, reference, scratch / "reference.html", "--details", "none")
    lowest = dse.lowest_lap(table, stage=None)
    with timed(f"each of the {len(lowest)} fronts is that of dse.front"):
        expect(page.locator("#overview tbody tr")).to_have_count(len(lowest))
        sweeps = {label: sweep for sweep, label in clicker.schemes().items()}
        for line in page.locator("#overview tbody tr").all():
            scheme, operation, stage, best, *_, backend, source, part, _ = line.locator(
                "td"
            ).all_text_contents()
            where = {
                "operation": operation,
                "backend": backend,
                "stage": stage,
                "cycles_source": source,
                "part": part,
            }
            line.locator("td").first.click()
            if len(clicker.expect_front(sweep=sweeps[scheme], **where)):
                clicker.expect_picked(best)
    for summary in page.locator("details.folder > summary").all():
        summary.click()
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert all(widths) and (widths or not (reference / "paper").is_dir())
    browsing.screenshot(page, screenshots, "page-whole")
    assert browsing.contents(reference) == before, "reading changed the reference folder"


def check_choosing(page: Page, reference: Path, scratch: Path, screenshots: Path | None) -> None:
    out, folder = scratch / "saber.html", reference / "saber"
    _command("report", folder, reference / "paper", "--out", out)
    table = dse.load(folder).assign(sweep="saber")
    with windows.firefox() as firefox:
        for name, window in (("Firefox", firefox), ("Chromium", windows.ChromiumWindow(page))):
            for step in choosing.STEPS:
                with timed(f"{name}: {step.__name__.replace('_', ' ')}"):
                    step(choosing.Designer(window, out, folder, table))
    page.goto(out.as_uri())
    clicker = Clicker(page.locator("#browser"), table)
    with timed("every control works"):
        row = clicker.go_through(folder, "saber", screenshots, "page")
    with timed("the export command works"):
        _check_export(clicker, row["variant"], scratch)


def check_vitis(page: Page, scratch: Path, screenshots: Path | None) -> None:
    folder = scratch / "vitis" / "swept"
    with pytest.MonkeyPatch.context() as patch:
        install_on_path(patch, scratch)
        _command(
            "sweep",
            DESIGNS / "scale",
            "--backend",
            "vitis",
            "--trials",
            3,
            "--stage",
            "route",
            "--out",
            folder,
        )
        clicker = _open(page, folder.parent, scratch / "vitis.html")
    with timed("a sweep of Vitis shows each stage"):
        for row in dse.lowest_lap(dse.load(folder), stage=None).itertuples():
            clicker.choose("Stage", row.stage)
            clicker.expect_front(stage=row.stage, operation=row.operation)
            clicker.expect_picked(row.variant)
            expect(page.locator(".basis")).to_contain_text(f"vitis backend, {row.stage} stage")
            expect(clicker.tab("Profile")).to_contain_text("Cycles a call")
            expect(clicker.tab("Timeline")).to_contain_text("There is no timeline")
            assert not re.search("undefined|null|NaN", page.locator("body").inner_text())
        assert row.stage == "route"
    browsing.screenshot(page, screenshots, "page-vitis")


def _sweep_of_markup(scratch: Path) -> Path:
    """A real sweep of a design with markup in it, whose record then gets more."""
    design, out = scratch / "it's a $design", scratch / "markup" / _FOLDER_MARKUP
    shutil.copytree(ROOT / "tests/support/designs/tiny", design)
    manifest = yaml.safe_load((design / "design.yaml").read_text())
    manifest["switches"]["pipeline"]["description"] = MARKUP
    (design / "design.yaml").write_text(yaml.safe_dump(manifest, sort_keys=False))
    template, pragma = design / "main.c.j2", "#pragma HLS PIPELINE II=1"
    template.write_text(template.read_text().replace(pragma, f"{pragma}\n/* {{{{ {MARKUP!r} }}}} */"))
    dse.sweep(
        design, operations="square", trials=3, jobs=1, backend="builtin", confirm="none", out=out, quiet=True
    )

    with write_record(out) as record:
        context, first = record.context(), record.builds()[0]
        measured = first.results[0].model_copy(
            update={"cycles": 5000, "tool_version": MARKUP, "warnings": (MARKUP,)}
        )
        planted = first.model_copy(
            update={"variant": MARKUP, "switches": {"lanes": MARKUP}, "results": (measured,)}
        )
        failed = measured.model_copy(update={"status": "failed", "reason": MARKUP})
        preset = context.presets[0].model_copy(
            update={"name": MARKUP, "operation": "square", "variant": MARKUP}
        )
        record.save(
            [planted, first.model_copy(update={"variant": "failed", "results": (failed,)})],
            context.model_copy(update={"presets": (*context.presets, preset)}),
        )
    document = out.with_name("paper")
    document.mkdir()
    (document / "table5.md").write_text(f"| a |\n|---|\n| {MARKUP} |\n\n[b](planted)\n")
    (document / "reproduce.json").write_text(
        json.dumps({"command": MARKUP, "tools": [MARKUP], "sha256": {"table5.md": ""}})
    )
    return out.parent


def check_markup(page: Page, scratch: Path, screenshots: Path | None) -> None:
    folder = _sweep_of_markup(scratch)
    clicker = _open(page, folder, scratch / "markup.html", "--title", MARKUP, "--details", "all")
    table = dse.load(folder)

    def shows(selector: str, text: str = MARKUP) -> None:
        expect(page.locator(selector).filter(has_text=text).first).to_be_attached()
        assert page.locator(_PLANTED).count() == 0 and page.locator("script").count() == 1

    with timed("markup stays text"):
        assert page.title() == MARKUP
        for selector in ("h1", ".note", ".basis", ".points td", ".annotation-text", ".document .caption"):
            shows(selector)
        shows(".document td", "<script>alert(1)</script>")
        shows("option", _FOLDER_MARKUP)
        shows("#overview td", _FOLDER_MARKUP)
        planted = table[table["variant"] == MARKUP].iloc[0]
        assert clicker.hover(planted).count(MARKUP) == 2
        clicker.click_point(planted)
        shows(".picked h3")
        shows(".picked .note")
        clicker.tab("Switches")
        shows("[role=tabpanel] b")
        browsing.screenshot(page, screenshots, "page-markup")
        clicker.tab("Export")
        shows(".command", "<script>alert(1)</script>")

        paper = table[table["preset"] == "paper"].iloc[0]["variant"]
        page.locator(".points tbody tr").filter(has_text=paper).click()
        clicker.expect_picked(paper)
        for tab, selector in (("Switches", "[role=tabpanel] td"), ("C diff", ".added")):
            clicker.tab(tab)
            shows(selector)
        _check_export(clicker, paper, scratch)


_UNITS = """#include <stdint.h>
static const uint8_t FILL_JOBS[4] = {
    60, /* 0: Absorb */
    20, /* 0: <img src=planted onerror=alert(4)> */
    30, /* 1: Permute */
    40, /* 1: Squeeze */
};
static void fill(uint8_t r[64], uint8_t seed)
{
    #pragma HLS INLINE off
    for (int job = 0; job < 4; job++)
        for (int i = 0, trips = FILL_JOBS[job]; i < trips; i++) r[i] = seed + job;
}
{{ signature }}
{
    clear: for (int i = 0; i < 64; i++) r[i] = 0;
    fill(r, seed);
}
"""
_UNITS_MANIFEST = """format: 1
operations:
  make: {returns: void, arguments: {r: {length: 64, direction: out}, seed: {}}}
"""


def check_timeline(page: Page, scratch: Path, screenshots: Path | None) -> None:
    design = write_design(scratch / "units", {"design.yaml": _UNITS_MANIFEST, "main.c.j2": _UNITS})
    out = scratch / "timed" / "units"
    dse.sweep(design, trials=1, jobs=1, backend="builtin", confirm="none", out=out, quiet=True)
    wanted = dse.details(out, "baseline").profile.timeline
    panel = _open(page, out.parent, scratch / "timeline.html").tab("Timeline")
    with timed("a timeline has each stretch in its place"):
        for zoom in (1, 4):
            panel.get_by_label("Zoom").select_option(str(zoom))
            frame = panel.locator(".scroll").bounding_box()
            scale = zoom * frame["width"] / wanted.cycles
            for unit, row in zip(wanted.units, panel.locator(".work").all(), strict=True):
                expect(panel.locator(".units")).to_contain_text(f"{unit.name}{unit.share:.1%}")
                for stretch, bar in zip(unit.stretches, row.locator("span").all(), strict=True):
                    box = bar.bounding_box()
                    assert bar.text_content() == stretch.name
                    assert abs(box["x"] - frame["x"] - stretch.start * scale) < 1
                    assert abs(box["width"] - (stretch.end - stretch.start) * scale) < 1
        panel.get_by_label("Zoom").select_option("1")
        panel.locator(".work span").last.hover()
        expect(panel).to_contain_text(f"fill: Squeeze, cycles {stretch.start} to {stretch.end}")
        expect(panel).to_contain_text("<img src=planted")
        assert page.locator(_PLANTED).count() == 0
    browsing.screenshot(page, screenshots, "page-timeline")


def check_large(page: Page, scratch: Path, screenshots: Path | None) -> None:
    folder = large_sweep(scratch / "many" / "large").parent
    clicker = _open(page, folder, scratch / "large.html")
    with timed("5,000 variants: a limit is applied"):
        clicker.limit("Max LUT", 9000)
        expect(page.locator(".summary")).not_to_contain_text("5,000 within")
    front = clicker.expect_front(limits={"lut": 9000})
    row = clicker.most_isolated(front)
    with timed("5,000 variants: a point is picked"):
        clicker.click_point(row)
    with timed("5,000 variants: all are listed and sorted"):
        clicker.choose("List", "all")
        page.locator(".points").get_by_role("button", name="Cycles", exact=True).click()
        fewest = dse.load(folder)["cycles"].min()
        expect(page.locator(".points tbody td").nth(4)).to_have_text(f"{fewest:,.0f}")
    browsing.screenshot(page, screenshots, "page-large")


def main() -> None:
    arguments = browsing.parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch, browsing.chromium() as page:
        check_reference(page, arguments.reference, Path(scratch), arguments.screenshots)
        check_choosing(page, arguments.reference, Path(scratch), arguments.screenshots)
        check_vitis(page, Path(scratch), arguments.screenshots)
        check_markup(page, Path(scratch), arguments.screenshots)
        check_timeline(page, Path(scratch), arguments.screenshots)
        check_large(page, Path(scratch), arguments.screenshots)


if __name__ == "__main__":
    main()
