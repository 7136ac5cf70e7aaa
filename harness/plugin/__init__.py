"""The pytest plugin. A project asks for it with `pytest_plugins = ["harness.plugin"]`.

PYTEST_DONT_REWRITE: it has no assertions to explain, and may be imported before pytest loads it.
"""

import pytest

from harness.errors import InputError
from harness.plugin import collection, paid_phase, running
from harness.plugin.fixtures import CaseFixtures
from harness.plugin.options import LIVE, MARKERS, add_options, read_options
from harness.plugin.results import Results
from harness.plugin.state import STATE, PluginState


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    others = {"kit(name)": "the kit that these tests run", LIVE: "needs a running model"}
    for marker, about in (MARKERS | others).items():
        config.addinivalue_line("markers", f"{marker}: {about}")
    try:
        state = config.stash[STATE] = PluginState(config.rootpath, read_options(config))
    except InputError as error:
        raise pytest.UsageError(str(error)) from None
    if state.options.buying and getattr(config.option, "tx", None):
        config.option.dist, config.option.tx, config.option.numprocesses = "no", [], 0
        state.notices.append("xdist is off: --run-paid and --estimate work in one process.")
    for plugin in (collection, CaseFixtures(), paid_phase, running):
        config.pluginmanager.register(plugin)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Results(state), "harness-results")


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    state = session.config.stash[STATE]
    try:
        state.check_options()
    except InputError as error:
        pytest.exit(state.shown(error), returncode=2)
