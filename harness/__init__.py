from harness.core.errors import InputError

__all__ = ["InputError"]
