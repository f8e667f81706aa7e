"""From a variant's id, which is a hash, back to its switch values."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from dse.designs import Value
from dse.errors import InputError
from dse.store import cache
from dse.store.record import read_record

KIND = "variant-id"


def remember(design: str, variant: str, switches: Mapping[str, Value]) -> None:
    cache.save(KIND, cache.content_key(design, variant), json.dumps(dict(switches)).encode())


def find_in_cache(design: str, variant: str) -> dict[str, Value] | None:
    stored = cache.load(KIND, cache.content_key(design, variant))
    return None if stored is None else dict(json.loads(stored))


def find_in_sweep(folder: Path, design: str, variant: str) -> dict[str, Value] | None:
    with read_record(folder) as record:
        context = record.context()
        if context is not None and context.design != design:
            raise InputError(f"{folder} holds a sweep of {context.design}, not of {design}.")
        return next((build.switches for build in record.builds() if build.variant == variant), None)
