import sys

import pytest

from support.refunds import Refunds, right_reply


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
