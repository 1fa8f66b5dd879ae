from tests.e2e.conftest import shared_runtime, world

__all__ = ["shared_runtime", "world"]
