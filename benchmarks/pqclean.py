"""PQClean's `clean` implementations, which cargo fetches into the cache."""

import shutil
import subprocess
from pathlib import Path

from dse.system.cache import cache_root

_CRATES = {"pqcrypto-mlkem": "0.1.1", "pqcrypto-ntru": "0.5.8"}
"""Each holds all of PQClean as it then was. Only the older has NTRU and Saber."""


def _fetched() -> Path:
    folder = cache_root() / "pqclean"
    if not (folder / "vendor").is_dir():
        if not shutil.which("cargo"):
            raise SystemExit("This needs cargo on PATH, to fetch PQClean.")
        (folder / "src").mkdir(parents=True, exist_ok=True)
        (folder / "src" / "lib.rs").touch()
        crates = "".join(f'{name} = "={version}"\n' for name, version in _CRATES.items())
        (folder / "Cargo.toml").write_text(
            f'[package]\nname = "fetch"\nversion = "0.0.0"\n[dependencies]\n{crates}'
        )
        subprocess.run(
            ["cargo", "vendor", "--quiet", "--respect-source-config", "part"], cwd=folder, check=True
        )
        (folder / "part").rename(folder / "vendor")
    return folder / "vendor"


def clean_folders(scheme: str) -> tuple[Path, Path]:
    """The scheme's own, and the common one beside it."""
    vendor = _fetched()
    folder = next(
        each for crate in _CRATES for each in (vendor / crate / "pqclean").glob(f"*/{scheme}/clean")
    )
    return folder, folder.parents[2] / "common"
