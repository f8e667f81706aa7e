"""What a command adds to its config, checked and with the config's values filled in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from dse.backends.contract import STAGES, Stage
from dse.config import BACKENDS, Config
from dse.errors import InputError
from dse.reading.spelling import match_name
from dse.reading.text import with_home

SAMPLERS = ("guided", "tpe", "nsga2", "random", "exhaustive")
CONFIRMATIONS = ("none", "best", "front")
DEFAULT_FMAX_TRIES = 8
DEFAULT_NEAR_FRONT_PERCENT = 10


@dataclass(frozen=True)
class SweepOptions:
    operations: tuple[str, ...]
    trials: int
    jobs: int | None
    seed: int
    backend: str
    sampler: str
    confirm: str
    stage: Stage
    folder: Path
    preset_clocks: bool
    """Whether a preset's own clock holds. It gives way to --clock."""
    fmax_tries: int = 1
    """Targets per confirmed variant. One is no search."""
    scheduler: str | None = None
    directives_only: bool = False
    screen: int = 0
    """Variants per operation that the built-in flow builds first, to guide Vitis."""
    near_front_percent: float = DEFAULT_NEAR_FRONT_PERCENT
    front_sizes: tuple[str, ...] = ("area",)
    """The measures whose fronts against wall time get the full check."""


def check_at_least(flag: str, value: int | None, least: int) -> None:
    if value is not None and value < least:
        raise InputError(f"{flag} must be at least {least}, not {value}.")


def clock_tries(fmax: bool, fmax_tries: int | None) -> int:
    """How many targets a variant is built at. --fmax-tries implies --fmax."""
    check_at_least("--fmax-tries", fmax_tries, 2)
    return fmax_tries or (DEFAULT_FMAX_TRIES if fmax else 1)


def parse_stage(spelt: str) -> Stage:
    return cast(Stage, match_name("stage", spelt, STAGES, "--stage"))


def backend_name(config: Config, spelt: str | None) -> str:
    return config.backend if spelt is None else match_name("backend", spelt, BACKENDS, "--backend")


def operations(config: Config, spelt: str | Sequence[str] | None) -> tuple[str, ...]:
    """Those named, singly or with commas between; else the config's."""
    texts = [spelt] if isinstance(spelt, str) else spelt or []
    names = (config.operation(word.strip()) for text in texts for word in text.split(","))
    return tuple(dict.fromkeys(names)) or config.operations


def default_folder(config: Config, directives_only: bool = False) -> Path:
    return Path("results", config.param_set + "-directives" * directives_only)


def sweep_options(
    config: Config,
    *,
    operation: str | Sequence[str] | None = None,
    trials: int | None = None,
    jobs: int | None = None,
    seed: int | None = None,
    backend: str | None = None,
    sampler: str | None = None,
    confirm: str = "best",
    stage: str = "cosim",
    out: str | Path | None = None,
    preset_clocks: bool = True,
    fmax: bool = False,
    fmax_tries: int | None = None,
    scheduler: str | None = None,
    directives_only: bool = False,
    screen: int | None = None,
    near_front: float | None = None,
) -> SweepOptions:
    search = config.search
    for flag, value, least in (
        ("--trials", trials, 1),
        ("--jobs", jobs, 1),
        ("--seed", seed, 0),
        ("--screen", screen, 0),
    ):
        check_at_least(flag, value, least)
    confirm, tries = match_name("choice", confirm, CONFIRMATIONS, "--confirm"), clock_tries(fmax, fmax_tries)
    if tries > 1 and confirm == "none":
        raise InputError("--fmax searches the clocks of the confirmed variants. Use --confirm best or front.")
    sampler_where = search.sampler_where if sampler is None else "--sampler"
    sampler = match_name("sampler", sampler or search.sampler or SAMPLERS[0], SAMPLERS, sampler_where)
    if screen and sampler != SAMPLERS[0]:
        raise InputError(
            f"--screen needs the sampler '{SAMPLERS[0]}', not '{sampler}'. Leave one of them out."
        )
    if near_front is not None and confirm != "front":
        raise InputError("--near-front adds to the confirmed front. Use it with --confirm front.")
    if near_front is not None and not 0 <= near_front <= 100:
        raise InputError(f"--near-front is a percentage from 0 to 100, not {near_front:g}.")
    return SweepOptions(
        operations=operations(config, operation),
        trials=trials or search.trials,
        jobs=jobs or search.jobs,
        seed=search.seed if seed is None else seed,
        backend=backend_name(config, backend),
        sampler=sampler,
        confirm=confirm,
        stage=parse_stage(stage),
        folder=default_folder(config, directives_only) if out is None else with_home(out),
        preset_clocks=preset_clocks,
        fmax_tries=tries,
        scheduler=scheduler,
        directives_only=directives_only,
        screen=screen or 0,
        near_front_percent=DEFAULT_NEAR_FRONT_PERCENT if near_front is None else near_front,
    )
