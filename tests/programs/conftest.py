import pytest

from dse.programs import scheduler, templating


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    """Every schedule must be right, so these tests need no good one. None may stay for other tests."""
    monkeypatch.setattr(scheduler, "_EFFORT", 0)
    monkeypatch.setattr(scheduler, "_LEAST_TRIES", 2)
    monkeypatch.setattr(templating, "_scheduled", {})
