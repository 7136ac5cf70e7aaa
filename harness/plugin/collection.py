"""Turn a module marked with a kit into its cases."""

import gc
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from warnings import WarningMessage

import pytest

from harness.core.lean import seldom_collecting
from harness.errors import InputError
from harness.plugin.builtin import builtin_tests
from harness.plugin.fixtures import parameters, register_arms
from harness.plugin.options import LIVE, MARKERS
from harness.plugin.state import CASE, STATE, PluginState
from harness.project.settings import FILE
from harness.run.cases import Case
from harness.run.selection import check_kit, chosen_packs


def _kit_of(node: pytest.Item | pytest.Collector) -> str | None:
    if (mark := node.get_closest_marker("kit")) is None:
        return None
    if len(mark.args) != 1:
        raise InputError("pytest.mark.kit takes one argument, the kit's name", file=node.path)
    return str(mark.args[0])


class KitModule(pytest.Module):
    """A module under `pytestmark = pytest.mark.kit(NAME)` also gets that kit's built-in tests."""

    @seldom_collecting()
    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        state = self.config.stash[STATE]
        module = self.obj
        try:
            if (name := _kit_of(self)) is not None:
                if not _chosen(state, name):
                    return []
                for test_name, test in _first_use(state, self.session, name).items():
                    vars(module).setdefault(test_name, test)
            return super().collect()
        except InputError as error:
            raise self.CollectError(state.shown(error)) from None


def _chosen(state: PluginState, name: str) -> bool:
    check_kit(state.project, name)
    return name in state.kits


@seldom_collecting()
def _first_use(state: PluginState, session: pytest.Session, name: str) -> dict[str, object]:
    if name in state.collected:
        return {}
    corpus = state.project.corpus(name)
    if not corpus.packs:
        raise corpus.errors[0]
    register_arms(session, state.project.kit(name))
    tests = builtin_tests(state, name, first=not state.collected)
    state.collected.add(name)
    return tests


def pytest_collection() -> None:
    """An earlier run in this process may have frozen its cases, which are garbage now."""
    gc.unfreeze()


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> KitModule:
    return KitModule.from_parent(parent, path=module_path)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "pack" not in metafunc.fixturenames or (name := _kit_of(metafunc.definition)) is None:
        return
    state = metafunc.config.stash[STATE]
    chosen = _chosen(state, name)
    if chosen:
        _first_use(state, metafunc.definition.session, name)
    if "arm" not in metafunc.fixturenames:
        packs = chosen_packs(state.project, state.options.selection, name) if chosen else []
        metafunc.parametrize("pack", packs, indirect=True, ids=[pack.id for pack in packs])
        return
    test = metafunc.definition.nodeid
    if "graded" in metafunc.fixturenames and state.graders.setdefault(name, test) != test:
        cause = f"{state.graders[name]} grades {name} already; add fields to it instead"
        raise InputError(cause, file=metafunc.definition.path)
    cases = state.cases(name) if chosen else []
    for group in {case.group for case in cases}:
        state.evaluation.accepted(group)  # A damaged baseline is named now, and not once a case.
    marks = {marker: [getattr(pytest.mark, marker)] for marker in MARKERS}
    params = [pytest.param(c, c, id=c.label, marks=marks[c.marker]) for c in cases]
    metafunc.parametrize(("pack", "arm"), params, indirect=True)


def _has_no_case(item: pytest.Item) -> bool:
    """The placeholder that pytest makes for a kit's test with no parameters."""
    params = parameters(item)
    return "pack" in params and not hasattr(params["pack"], "id") and bool(_kit_of(item))


def _untested_kits(session: pytest.Session) -> list[str]:
    """The project's kits that no test names, where all of its tests were collected."""
    config, state = session.config, session.config.stash[STATE]
    narrowed = any(config.getoption(name, None) for name in ("ignore", "ignore_glob", "lf"))
    if narrowed or session.testsfailed or config.args_source is pytest.Config.ArgsSource.ARGS:
        return []
    if not (config.invocation_params.dir / FILE).is_file():
        return []
    with suppress(InputError):  # Mistaken settings must not stop a suite that does not use them.
        return [name for name in state.kits if name not in state.collected]
    return []


def _name_untested_kits(session: pytest.Session) -> None:
    """Warn of each. An accept of the floors fails, since it would pass with nothing done."""
    config = session.config
    for name in _untested_kits(session):
        said = (
            f"No test runs the kit {name}. To write one: harness init . --kit {name}\n"
            "If it has one, pytest does not collect it: see testpaths and python_files."
        )
        if config.stash[STATE].options.accepting and "floors" in config.option.markexpr:
            report = pytest.CollectReport(f"{FILE}::{name}", "failed", said, [])
            config.hook.pytest_collectreport(report=report)
        else:
            # Not through `warnings`, which a suite may have made errors of.
            warning = WarningMessage(UserWarning(said), UserWarning, FILE, 1)
            config.hook.pytest_warning_recorded.call_historic(
                kwargs={
                    "warning_message": warning,
                    "when": "collect",
                    "nodeid": "",
                    "location": None,
                }
            )


def pytest_collection_modifyitems(
    session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
) -> None:
    _name_untested_kits(session)
    live_asked = LIVE in config.option.markexpr
    kept, dropped = [], []
    for item in items:
        case = parameters(item).get("arm")
        if isinstance(case, Case):
            item.stash[CASE] = case
        elif _has_no_case(item):
            continue
        elif not live_asked and item.get_closest_marker(LIVE):
            dropped.append(item)
            continue
        kept.append(item)
    if dropped:
        config.hook.pytest_deselected(items=dropped)
    items[:] = kept


@pytest.hookimpl(tryfirst=True)
def pytest_collection_finish(session: pytest.Session) -> None:
    items = [item for item in session.items if CASE in item.stash]
    if items:
        state = session.config.stash[STATE]
        state.graded = {i.stash[CASE] for i in items if "graded" in getattr(i, "fixturenames", ())}
        state.evaluation.select(state.in_order({item.stash[CASE] for item in items}))
    if items and len(items) == len(session.items):
        # Corpora and cases last as long as the process, and walking them for cycles costs a fifth
        # of a run. A run with other tests in it freezes nothing.
        gc.freeze()
        lean = ExitStack()
        lean.enter_context(seldom_collecting())
        session.config.add_cleanup(lean.close)
