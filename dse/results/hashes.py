"""The hashes by which a stored build knows the C, the cases and the design that it came from."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from dse.config import Config
from dse.kernel import Case, Kernel
from dse.results.record import RECORD_NAME
from dse.system.cache import content_key
from dse.system.fingerprint import code_key

_RENDERING_PACKAGES = ("csource", "designs", "programs", "reading", "verify", "wrapper")


def source_hash(kernel: Kernel) -> str:
    """The groups of `constant_time` already tell which bytes are secret. The first release's hashes were
    made without the fields that came later."""
    absent = (name for name in ("wipes", "service") if not getattr(kernel, name))
    left_out = ("secrets", "extra_seconds", "header_lines", *absent)
    return content_key({name: value for name, value in vars(kernel).items() if name not in left_out})[:16]


def code_hash(kernel: Kernel) -> str:
    return content_key(kernel.sources, *kernel.blackboxes)[:16]


def cases_hash(cases: tuple[Case, ...]) -> str:
    return content_key(cases)[:16]


def _files_under(top: Path) -> Iterator[Path]:
    for folder, children, names in os.walk(top, followlinks=True):
        children[:] = sorted(
            child
            for child in children
            if not child.startswith((".", "__pycache__"))
            and not Path(folder, child, RECORD_NAME).exists()
            and not Path(folder).resolve().is_relative_to(Path(folder, child).resolve())
        )
        yield from (path.absolute() for name in sorted(names) if (path := Path(folder, name)).is_file())


def _is_bundled(config: Config) -> bool:
    return config.design.folder.parent == config.design.folders[-1]


def _source_folders(config: Config) -> list[Path]:
    """Bundled designs share only `common`."""
    *own, bundled = config.design.folders
    return [*own, bundled / "common" if _is_bundled(config) else bundled]


def source_files(config: Config) -> list[Path]:
    """The config's file, and those in its design's folders."""
    found = [path for folder in _source_folders(config) for path in _files_under(folder)]
    return [config.path, *found] if config.path else found


def design_hash(config: Config) -> str:
    """Changes whenever any variant might render otherwise. It is empty for a user's design, whose templates
    and Python can read anything, so that only rendering can tell."""
    if not _is_bundled(config):
        return ""
    package = Path(__file__).parents[1]
    folders = [*_source_folders(config), *(package / name for name in _RENDERING_PACKAGES)]
    code = [*map(code_key, folders), (package / "service.py").read_bytes()]
    return content_key(code, config.param_set, config.instance.settings)[:16]
