import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """One empty cache for the whole run, which parallel test workers share."""
    base = tmp_path_factory.getbasetemp()
    root = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PQC_DSE_CACHE", str(root / "cache"))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of public vectors and reports beside the project."""
    if not SHARED.is_dir():
        pytest.skip("the public test files in ../shared are absent")
    return SHARED
