"""Writes the figure of a profile's timeline."""

from __future__ import annotations

from pathlib import Path

from dse.errors import InputError
from dse.results.analysis.profile import Profile
from dse.results.metrics import Row


def check_format(path: Path) -> None:
    if path.suffix.lower() not in (".svg", ".png", ".pdf"):
        raise InputError(f"--timeline cannot write {path}. End the name with .svg, .png or .pdf.")


def write_timeline(profile: Profile | None, row: Row, path: Path, *, force: bool) -> None:
    """`row` is that of stage hls."""
    # Matplotlib is slow to load, and most profiles are only printed.
    from dse.present.front_files import write_with_proof
    from dse.present.plots.drawing import figure_bytes
    from dse.present.plots.timeline import plot_timeline

    if not profile or not profile.timeline:
        raise InputError(
            "there is no timeline to draw. "
            "It needs --backend builtin, and a top function with a call or a loop."
        )
    heading = (
        f"{row['param_set']} {row['operation']} {row['variant']}, {row['tool_version']}, "
        f"{row['part']}, target clock {row['target_clock_ns']:g} ns"
    )
    content = figure_bytes(plot_timeline(profile.timeline, [heading]), path.suffix[1:].lower())
    write_with_proof({path: content}, "--timeline", force=force)
