"""A cluster's finished builds in this machine's cache, since a worker's own cache may not outlive it."""

from __future__ import annotations

import zlib

from pydantic import TypeAdapter

from dse.backends.evaluate import Evaluated, Evaluation
from dse.errors import MachineFault
from dse.search.cluster.parcel import fingerprint
from dse.search.work import Pinned
from dse.store import cache

_KIND = "cluster-build"
_EVALUATED = TypeAdapter(Evaluated)


def _key(evaluation: Evaluation) -> str:
    backend = evaluation.backend
    tools = (backend.tools, backend.settings.cosim_budget) if isinstance(backend, Pinned) else None
    versions = fingerprint(), backend.name, backend.version(), tools
    return cache.content_key(versions, evaluation.job)


def load(evaluation: Evaluation) -> Evaluated | None:
    stored = cache.load(_KIND, _key(evaluation))
    return None if stored is None else _EVALUATED.validate_json(zlib.decompress(stored))


def save(evaluation: Evaluation, evaluated: Evaluated) -> MachineFault | None:
    """A failure is left to the workers' caches, which know whether it can pass."""
    if any(result.status == "failed" or result.transient for result in evaluated.results):
        return None
    with cache.deferred_faults() as faults:
        cache.save(_KIND, _key(evaluation), zlib.compress(_EVALUATED.dump_json(evaluated)))
    return next(iter(faults), None)
