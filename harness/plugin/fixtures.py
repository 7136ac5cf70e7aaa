"""`pack`, `arm` and `graded`, and one fixture for each arm."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pytest

from harness.core.arms import Arm
from harness.core.kit import Kit
from harness.core.pack import KeyedPack, Pack
from harness.plugin.graded import ArmAnswer, Graded
from harness.plugin.state import CASE, STATE, PluginState
from harness.run.cases import Case, Group

GRADED = pytest.StashKey[Graded]()
_NO_CASE = "belongs in a test that takes `pack` and `arm`, under pytest.mark.kit(NAME)"


def fixture_name(kit: str, arm: str) -> str:
    return f"{kit}_{arm}".replace("-", "_")


def parameters(item: pytest.Item) -> Mapping[str, Any]:
    return getattr(getattr(item, "callspec", None), "params", {})


def _blind(pack: KeyedPack | Pack[Any]) -> Pack[Any]:
    return pack.blind if isinstance(pack, KeyedPack) else pack


def _is_ours(item: pytest.Function, fixture: str) -> bool:
    """Whether the project has left this fixture as the plugin defines it."""
    return len(item.session._fixturemanager.getfixturedefs(fixture, item) or ()) == 1


def _without_set_up(item: pytest.Function, case: Case) -> list[str]:
    """The fixtures that a test takes and nobody has overridden. `arm` is one only if it is free."""
    names = ["pack", "graded"]
    is_free = case.group in item.config.stash[STATE].free_arms
    if is_free and _is_ours(item, fixture_name(case.kit.name, case.arm.name)):
        names.append("arm")
    return [name for name in names if name in item.fixturenames and _is_ours(item, name)]


class CaseFixtures:
    """The fixtures of a case. They avoid `request`, which pytest builds anew for every use."""

    _item: pytest.Function

    def __init__(self) -> None:
        # By test function and arm, the fixtures that can be handed over.
        self._own: dict[tuple[object, str, Group], list[str]] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """Hand over those that need no set-up. Resolving them is a fifth of a quick case."""
        if not isinstance(item, pytest.Function):
            return
        self._item = item
        if CASE not in item.stash or getattr(item.config.option, "setupshow", False):
            return
        case = item.stash[CASE]
        if (own := self._own.get(test := (item.parent, item.originalname, case.group))) is None:
            own = self._own[test] = _without_set_up(item, case)
        item.funcargs["request"] = item._request  # syrupy's own fixture makes every test take it.
        if "pack" in own:
            item.funcargs["pack"] = case.pack
        if "graded" in own:
            item.funcargs["graded"] = self._graded()
        if "arm" in own:
            item.funcargs["arm"] = self._arm(case, item.config.stash[STATE].free_arms[case.group])

    def pytest_assertrepr_compare(self, op: str, left: Any, right: Any) -> None:
        # An assertion can also fail during collection, before any test has run.
        if hasattr(self, "_item") and GRADED in self._item.stash:
            self._item.stash[GRADED].note_comparison(op, left, right)

    def _case(self, fixture: str) -> Case:
        if (case := self._item.stash.get(CASE, None)) is None:
            pytest.fail(f"`{fixture}` {_NO_CASE}", pytrace=False)
        return case

    @pytest.fixture
    def pack(self) -> KeyedPack:
        """One pack of the kit: `.id`, `.text`, `.doc`, and `.key`, which no arm is shown."""
        chosen = parameters(self._item).get("pack")
        if not isinstance(chosen, KeyedPack | Case):
            pytest.fail("`pack` belongs in a test under pytest.mark.kit(NAME)", pytrace=False)
        return chosen if isinstance(chosen, KeyedPack) else chosen.pack

    @pytest.fixture
    def arm(self) -> Callable[[KeyedPack], ArmAnswer]:
        """One arm of the kit. `arm(pack)` is its answer, after the station."""
        case = self._case("arm")
        name = fixture_name(case.kit.name, case.arm.name)
        return self._arm(case, self._item._request.getfixturevalue(name))

    def _arm(self, case: Case, function: Any) -> Callable[[KeyedPack], ArmAnswer]:
        name, stash = fixture_name(case.kit.name, case.arm.name), self._item.stash
        state = self._item.config.stash[STATE]
        # An overridden fixture is called pack by pack. The arm itself may answer in a batch.
        evaluation, own = state.evaluation, state.free_arms.get(case.group)
        overridden = function is not own and not _is_ours(self._item, name)

        def answer(pack: KeyedPack) -> ArmAnswer:
            if pack is case.pack and function is own:
                checked = evaluation.answer(case)
            else:
                asked = case if pack is case.pack else replace(case, pack=pack)
                checked = evaluation.check(asked, function)
            given = ArmAnswer(checked)
            if GRADED in stash:
                stash[GRADED].note_answer(given, checked)
                stash[GRADED].from_fixture |= overridden or pack is not case.pack
            elif checked.error:
                raise checked.error
            return given

        return answer

    @pytest.fixture
    def graded(self) -> Graded:
        """Records graded fields: `assert_fields(answer, key)` and `with graded.field(name)`."""
        return self._graded()

    def _graded(self) -> Graded:
        stash, evaluation = self._item.stash, self._item.config.stash[STATE].evaluation
        return stash.setdefault(GRADED, Graded(evaluation, self._case("graded")))


def register_arms(session: pytest.Session, kit: Kit) -> None:
    """Give each arm a fixture that a conftest.py can override: from a pack to the raw answer."""
    for declared in kit.arms:
        name = fixture_name(kit.name, declared.name)
        # pytest has no public way to put a fixture beneath those that are there already.
        overrides = session._fixturemanager.getfixturedefs(name, session) or ()
        if declared.paid:
            pytest.register_fixture(name=name, func=_paid(declared), node=session)
        else:
            free = _free(session.config.stash[STATE], kit, declared)
            pytest.register_fixture(name=name, func=free, node=session, scope="session")
        # The root conftest.py's fixtures belong to the session too, where the later one wins.
        for own in overrides:
            pytest.register_fixture(name=name, func=own.func, node=session, scope=own.scope)


def _free(state: PluginState, kit: Kit, arm: Arm) -> Callable[[], object]:
    def answer(pack: KeyedPack | Pack[Any]) -> Any:
        if not arm.needs_fit:
            return arm.run(_blind(pack), ())
        return state.evaluation.answering(Case(kit, KeyedPack(_blind(pack)), arm))(_blind(pack))

    def fixture() -> object:
        return answer

    state.free_arms[kit.name, "", arm.name] = answer
    fixture.__doc__ = arm.about
    return fixture


def _paid(declared: Arm) -> Callable[[pytest.FixtureRequest], object]:
    def fixture(request: pytest.FixtureRequest) -> object:
        case = request.node.stash.get(CASE, None)
        if case is None or case.arm is not declared:
            pytest.fail(f"the paid arm {declared.name} runs only as `arm`", pytrace=False)
        function = request.config.stash[STATE].evaluation.answering(case)
        return lambda pack: function(_blind(pack))

    fixture.__doc__ = declared.about
    return fixture
