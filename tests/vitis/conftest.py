import pytest

from dse.backends.vitis.backend import VitisBackend
from dse.backends.vitis.settings import VitisSettings
from tests.doubles.install import hide_real_tools, install_on_path


@pytest.fixture(autouse=True)
def no_real_tools(monkeypatch):
    hide_real_tools(monkeypatch)


@pytest.fixture
def double(monkeypatch, tmp_path):
    return install_on_path(monkeypatch, tmp_path)


@pytest.fixture
def backend():
    return VitisBackend(VitisSettings(retry_wait_s=0))
