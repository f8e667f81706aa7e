import itertools

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text

from dse.present.plots.front import front_plot, lap_chart
from dse.present.plots.labels import place_labels
from dse.results.fronts import comparisons
from dse.results.record import write_record
from dse.results.table import results_table
from dse.sweeps.outputs import write_plots
from tests.support.builds import build, context, result


def test_crowded_presets_are_named_without_overlap():
    names = ["baseline", "directives", "paper", "best", r"$\odd{$"]
    crowd = [build(name, result(1000 - index, 100 + index / 9 // 1)) for index, name in enumerate(names)]
    table = results_table([*crowd, build("far", result(10, 50_000))], context({name: name for name in names}))
    (comparison,) = comparisons(table)
    (axes,) = front_plot(comparison).axes
    labels = {text.get_text(): text for text in axes.texts}
    assert "builtin backend, hls stage" in next(iter(labels))
    assert (axes.get_xscale(), axes.get_yscale(), axes.get_ylabel()) == ("log", "log", "Wall time (µs)")
    axes.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(labels[name]) for name in names]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert all(axes.get_window_extent().count_contains(box.corners()) == 4 for box in boxes)


def test_a_name_does_not_stand_beside_another_point():
    axes = Figure(dpi=72).add_axes((0, 0, 1, 1), xlim=(0, 460.8), ylim=(0, 345.6))  # A unit is a point.
    place_labels(axes, [("knee", 100, 100)], np.array([[100, 100], [100, 110]]), [])
    axes.figure.draw_without_rendering()
    assert abs(Text.get_window_extent(axes.texts[0]).intervaly.mean() - 100) < 5


def test_nothing_feasible_and_no_area_still_plot():
    for only in (result(lut=100), result(lut=0)):
        (comparison,) = comparisons(results_table([build("v", only)], context(limits={"lut": 1})))
        for figure in (front_plot(comparison), lap_chart(comparison)):
            figure.draw_without_rendering()
            assert "LUT equivalents" in figure.axes[0].get_xlabel()


def test_there_is_no_ratio_to_a_baseline_without_area():
    builds = [build("a", result(lut=0)), build("b", result(10))]
    (comparison,) = comparisons(results_table(builds, context({"baseline": "a"})))
    assert lap_chart(comparison).axes[0].texts[-1].get_text() == "4"


def test_plots_are_drawn_once_and_removed_when_their_rows_go(tmp_path):
    table = results_table([build("a", result()), build("b", result(10, 500))], context({"baseline": "a"}))
    with write_record(tmp_path) as record:
        paths = write_plots(table, tmp_path, record)
        assert [path.read_bytes()[1:4] for path in paths] == [b"PNG", b"PDF"] * 2
        assert b"Type3" not in paths[1].read_bytes()
        paths[0].write_text("not drawn again")
        write_plots(table, tmp_path, record)
        assert paths[0].read_text() == "not drawn again"
        assert write_plots(table[:0], tmp_path, record) == []
        assert [path for path in paths if path.exists()] == [paths[0]], "what a user changed is not removed"


def test_a_plot_is_drawn_again_when_only_the_tool_in_its_heading_changes(tmp_path):
    table = results_table([build("a", result())], context())
    with write_record(tmp_path) as record:
        picture = write_plots(table, tmp_path, record)[0]
        before = picture.read_bytes()
        write_plots(table.assign(tool_version="another release"), tmp_path, record)
    assert picture.read_bytes() != before
