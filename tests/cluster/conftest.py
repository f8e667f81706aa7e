from tests.cluster.harness import dask
from tests.search.harness import lab

__all__ = ["dask", "lab"]
