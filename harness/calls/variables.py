"""The environment, laid over a project's .env file. Neither is changed."""

import io
from collections.abc import Mapping
from pathlib import Path

from harness.calls.config import check_url
from harness.errors import InputError


class Variables:
    """Variables by name. It is no dataclass, so that no repr in a traceback can show a key."""

    def __init__(self, file: Path, environ: Mapping[str, str]) -> None:
        self._file, self._environ = file, environ
        # A folder named .env is somebody's virtual environment.
        self._values, self._lines = _read(file) if file.is_file() else ({}, {})

    def get(self, name: str) -> str:
        """The value, or "". An empty variable in the environment hides the file's."""
        return self._environ.get(name, self._values.get(name) or "").strip()

    def source(self, name: str) -> str:
        return f"{name} in {'the environment' if name in self._environ else self._file.name}"

    def mistake(self, name: str, cause: str) -> InputError:
        if name in self._environ:
            return InputError(f"{name} {cause}")
        return InputError(f"{name} {cause}", file=self._file, line=self._lines[name])

    def base_url(self) -> str | None:
        url = self.get("HARNESS_BASE_URL")
        try:
            return check_url(url) if url else None
        except ValueError as error:
            raise self.mistake("HARNESS_BASE_URL", str(error)) from None

    def has_key_for_base_url(self) -> bool:
        """Whether the key may go to the URL: not if .env pairs it with another one."""
        url = self.base_url()
        if not url or not self.get("HARNESS_API_KEY"):
            return False
        paired = (self._values.get("HARNESS_BASE_URL") or "").strip().rstrip("/")
        return "HARNESS_API_KEY" in self._environ or paired in ("", url)


def _read(file: Path) -> tuple[dict[str, str | None], dict[str | None, int]]:
    """Each variable's value, and its line."""
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    try:
        text = file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text; save it as UTF-8", file=file) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", file=file) from None
    lines = {}
    for binding in parse_stream(io.StringIO(text)):
        source = binding.original.string
        line = binding.original.line + source[: -len(source.lstrip())].count("\n")
        if binding.error:
            raise InputError("is not a line of the form NAME=value", file=file, line=line)
        lines[binding.key] = line
    return dotenv_values(stream=io.StringIO(text)), lines
