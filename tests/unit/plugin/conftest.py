import importlib
import sys

import pytest

from support.refunds import Refunds, right_reply

# pytester forgets each module that an inner run imports, so these would be loaded again each time.
LOADED_LATE = ("harness.run.case_buyer", "harness.run.accepting", "harness.report.diff")
LOADED_LATE += (
    "harness.report.terminal",
    "harness.calls.model_pool",
    "httpcore",
    "numpy.random",
    "rich.progress",
    "genai_prices",
)


@pytest.fixture(scope="session", autouse=True)
def _loaded():
    for name in LOADED_LATE:
        importlib.import_module(name)


@pytest.fixture
def project(pytester, monkeypatch):
    # Tests edit a module twice within a second, which a cached .pyc can hide.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    return Refunds(pytester)


@pytest.fixture
def server(project):
    """A server that reads every claim rightly, set as the project's default model."""
    from support.loopback import Loopback

    with Loopback(right_reply) as loopback:
        project.use_model(loopback.url)
        yield loopback
