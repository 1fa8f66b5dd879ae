from tests.e2e.conftest import lone_world, shared_runtime, world

__all__ = ["lone_world", "shared_runtime", "world"]
