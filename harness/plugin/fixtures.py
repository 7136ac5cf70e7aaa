"""`pack`, `arm` and `graded`, and one fixture for each arm."""

from collections.abc import Callable, Mapping
from typing import Any

import pytest

from harness.core.arms import Arm, Floor
from harness.core.kit import Kit
from harness.core.pack import KeyedPack, Pack
from harness.plugin.graded import ArmAnswer, Graded, note_answer, note_comparison
from harness.plugin.session import CASE, EVALUATION
from harness.run.cases import Case
from harness.run.replay import answering
from harness.run.station import run_arm

GRADED = pytest.StashKey[Graded]()
_NO_CASE = "belongs in a test that takes `pack` and `arm`, under pytest.mark.kit(NAME)"


def fixture_name(kit: str, arm: str) -> str:
    return f"{kit}_{arm}".replace("-", "_")


def parameters(item: pytest.Item) -> Mapping[str, Any]:
    return getattr(getattr(item, "callspec", None), "params", {})


def _blind(pack: KeyedPack | Pack[Any]) -> Pack[Any]:
    return pack.blind if isinstance(pack, KeyedPack) else pack


class CaseFixtures:
    """They know the running test without `request`, which pytest builds anew for every use."""

    _item: pytest.Item

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._item = item

    def pytest_assertrepr_compare(self, op: str, left: Any, right: Any) -> None:
        # An assertion can also fail during collection, before any test has run.
        if hasattr(self, "_item") and GRADED in self._item.stash:
            note_comparison(self._item.stash[GRADED], op, left, right)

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
    def arm(self, request: pytest.FixtureRequest) -> Callable[[KeyedPack], ArmAnswer]:
        """One arm of the kit. `arm(pack)` is its answer, after the station."""
        case, stash = self._case("arm"), self._item.stash
        function = request.getfixturevalue(fixture_name(case.kit.name, case.arm.name))

        def answer(pack: KeyedPack) -> ArmAnswer:
            checked = run_arm(case.kit, pack, function)
            if GRADED in stash:
                note_answer(stash[GRADED], checked)
            elif checked.error:
                raise checked.error
            return ArmAnswer(checked)

        return answer

    @pytest.fixture
    def graded(self) -> Graded:
        """Records graded fields: `assert_fields(answer, key)` and `with graded.field(name)`."""
        case, evaluation = self._case("graded"), self._item.config.stash[EVALUATION]
        recorder = Graded(case, evaluation.fetched(case), evaluation.project.grading)
        self._item.stash[GRADED] = recorder
        return recorder


def register_arms(session: pytest.Session, kit: Kit) -> None:
    """Each is a function from a pack to the raw answer, which a conftest.py can override."""
    for declared in kit.arms:
        name = fixture_name(kit.name, declared.name)
        overrides = session._fixturemanager.getfixturedefs(name, session) or ()
        if isinstance(declared, Floor):
            pytest.register_fixture(name=name, func=_floor(declared), node=session, scope="session")
        else:
            pytest.register_fixture(name=name, func=_paid(declared), node=session)
        # The root conftest.py's fixtures belong to the session too, where the later one wins.
        for own in overrides:
            pytest.register_fixture(name=name, func=own.func, node=session, scope=own.scope)


def _floor(floor: Floor) -> Callable[[], object]:
    def fixture() -> object:
        return lambda pack: floor.answer(_blind(pack))

    fixture.__doc__ = floor.about
    return fixture


def _paid(declared: Arm) -> Callable[[pytest.FixtureRequest], object]:
    def fixture(request: pytest.FixtureRequest) -> object:
        case = request.node.stash.get(CASE, None)
        if case is None or case.arm is not declared:
            pytest.fail(f"the paid arm {declared.name} runs only as `arm`", pytrace=False)
        function = answering(case, request.config.stash[EVALUATION].fetched(case))
        return lambda pack: function(_blind(pack))

    fixture.__doc__ = declared.about
    return fixture
