"""Design-space exploration for post-quantum cryptography in high-level synthesis."""

from dse.api import (
    browse,
    details,
    effects,
    front,
    import_design,
    init,
    lint,
    load,
    lowest_lap,
    offload,
    plot_effects,
    plot_front,
    plot_lap,
    run,
    show,
    sweep,
)

__all__ = [
    "browse",
    "details",
    "effects",
    "front",
    "import_design",
    "init",
    "lint",
    "load",
    "lowest_lap",
    "offload",
    "plot_effects",
    "plot_front",
    "plot_lap",
    "run",
    "show",
    "sweep",
]
