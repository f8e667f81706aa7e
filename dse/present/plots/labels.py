"""Places names beside a plot's points so that they cover neither each other nor the data."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

_DISTANCES_PT = (7, 14, 24, 36, 52, 72, 100)
_DIRECTIONS = [(1, 1), (1, 0), (-1, -1), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1)]
_MARGIN_PT = 2.5
_FORBIDDEN, _MISLEADING = 1000, 20


def _steps(places: NDArray[np.float64], pixels_per_pt: float) -> list[Bbox]:
    """What a front's markers and line cover."""
    corners = np.repeat(places, 2, axis=0)
    corners = np.column_stack([corners[1:, 0], corners[:-1, 1]])
    lines = [Bbox(np.sort(ends, axis=0)).padded(0.5) for ends in map(np.array, pairwise(corners))]
    return lines + [Bbox([place, place]).padded(2 * pixels_per_pt) for place in places]


def _misleads(box: Bbox, own: tuple[float, float], points: NDArray[np.float64], apart: float) -> bool:
    """Whether a point that stands `apart` from a label's own is nearer to its line of text."""
    places = np.vstack([own, points[np.hypot(*(points - own).T) > apart]])
    xs, ys = places.T
    return bool(np.hypot(xs - xs.clip(box.x0, box.x1), ys - box.intervaly.mean()).argmin())


def place_labels(
    axes: Axes,
    labels: Sequence[tuple[str, float, float]],
    obstacles: NDArray[np.float64],
    fronts: Sequence[NDArray[np.float64]],
) -> None:
    """Write each (text, x, y) that is in view at the nearest free spot, and never over a front's steps.

    The axes' limits and layout must be final.
    """
    pixels_per_pt = axes.figure.dpi / 72
    points = axes.transData.transform(obstacles)
    named = axes.transData.transform([(x, y) for _, x, y in labels]) if labels else points[:0]
    frame = axes.get_window_extent()
    taken = [box for front in fronts for box in _steps(axes.transData.transform(front), pixels_per_pt)]

    for (text, x, y), (left, bottom) in zip(labels, named, strict=True):
        if not frame.contains(left, bottom):
            continue
        probe = axes.text(x, y, text, parse_math=False)
        width, height = probe.get_window_extent().size
        probe.remove()

        spots = []
        for distance in _DISTANCES_PT:
            for dx, dy in _DIRECTIONS:
                reach = distance * pixels_per_pt / math.hypot(dx, dy)
                corner = (
                    left + dx * reach + (dx - 1) * width / 2,
                    bottom + dy * reach + (dy - 1) * height / 2,
                )
                box = Bbox.from_bounds(*corner, width, height).padded(_MARGIN_PT * pixels_per_pt)
                outside = 4 - frame.count_contains(box.corners())
                clashes = outside + box.count_overlaps(taken) + box.count_contains(named)
                cost = _FORBIDDEN * clashes + min(box.count_contains(points), 50) * 10 + distance / 2
                if distance == _DISTANCES_PT[0]:  # Any other has a line to its point.
                    cost += _MISLEADING * _misleads(box, (left, bottom), points, _MARGIN_PT * pixels_per_pt)
                spots.append((cost, distance, corner, box))
        _, distance, corner, box = min(spots, key=lambda spot: spot[0])

        taken.append(box)
        leader = {"arrowstyle": "-", "linewidth": 0.5, "color": "0.3", "shrinkA": 0, "shrinkB": 4}
        axes.annotate(
            text,
            (x, y),
            xytext=((corner[0] - left) / pixels_per_pt, (corner[1] - bottom) / pixels_per_pt),
            textcoords="offset points",
            verticalalignment="bottom",
            arrowprops=leader if distance > _DISTANCES_PT[0] else None,
            parse_math=False,
            zorder=10,
        )
