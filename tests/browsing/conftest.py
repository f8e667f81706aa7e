from tests.search.harness import lab

__all__ = ["lab"]
