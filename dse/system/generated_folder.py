"""Writes a folder of generated files with a manifest, by which the next run knows them from a user's."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from dse.system.output import Origin, Output, digest

_DIGESTS, _SEAL = "sha256", "own_sha256"
_REMEDY = "Choose another folder with --out, or add --force."


def _text(entries: Mapping[str, object]) -> bytes:
    return json.dumps(entries, indent=2).encode() + b"\n"


def _sealed(entries: Mapping[str, object]) -> bytes:
    """With the digest of all else in it, so that an edit shows."""
    unsealed = {name: value for name, value in entries.items() if name != _SEAL}
    return _text({**unsealed, _SEAL: digest(_text(unsealed))})


def _read_manifest(path: Path) -> tuple[Origin, dict[str, object]]:
    """Whose it is, and the digests that it lists."""
    try:
        entries = json.loads(content := path.read_bytes())
        digests = dict(entries[_DIGESTS].items())
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return Origin.USERS, {}
    if content == _sealed(entries):
        return Origin.OURS, digests
    has_earlier_form = content == _text(entries) and list(entries)[-1] == _DIGESTS
    return Origin.UNPROVED if has_earlier_form else Origin.USERS, digests


def _output(folder: Path, manifest: str, force: bool, remedy: str = _REMEDY) -> tuple[Output, list[Path]]:
    """With the files of the run before."""
    origin, digests = _read_manifest(folder / manifest)
    listed = {
        path: value
        for name, value in digests.items()
        if "\0" not in name and (path := folder / name).parent.resolve().is_relative_to(folder.resolve())
    }

    def origin_of(path: Path, content: bytes) -> Origin:
        if path == folder / manifest:
            return origin
        return Origin.OURS if listed.get(path) == digest(content) else Origin.USERS

    return Output(origin_of, remedy, force=force), list(listed)


def check_folder(folder: Path, manifest: str, force: bool) -> None:
    """What can be refused before the work is done."""
    _output(folder, manifest, force)[0].check(folder / manifest)


def check_unedited(folder: Path, manifest: str, names: Sequence[str], remedy: str) -> None:
    """For files that belong together: refuses if any of the run before, or any of `names`, is the user's."""
    output, earlier = _output(folder, manifest, False, remedy)
    output.check(*dict.fromkeys([folder / manifest, *earlier, *(folder / name for name in names)]))


def write_folder(
    folder: Path,
    files: Mapping[str, bytes],
    manifest: str,
    described: Mapping[str, object],
    force: bool,
    remedy: str = _REMEDY,
) -> None:
    """The file `manifest` gets `described`, and the digests of `files`."""
    output, earlier = _output(folder, manifest, force, remedy)
    # A user's file that happens to have the right bytes stays theirs, or the next run could delete it.
    digests = {name: digest(files[name]) for name in sorted(files) if not output.is_taken(folder / name)}
    wanted = {**files, manifest: _sealed({**described, _DIGESTS: digests})}
    # The earlier files go: another design's modules would be compiled along with rtl/*.v.
    output.write({**dict.fromkeys(earlier), **{folder / name: each for name, each in wanted.items()}})
