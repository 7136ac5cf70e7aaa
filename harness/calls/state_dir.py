from harness.core.state_dir import state_dir

__all__ = ["state_dir"]
