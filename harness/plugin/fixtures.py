"""`pack`, `arm` and `graded`, and one fixture for each arm."""

from collections.abc import Callable
from typing import Any

import pytest

from harness.core.arms import Arm, Floor
from harness.core.kit import Kit
from harness.core.pack import KeyedPack, Pack
from harness.core.station import settle
from harness.pipeline.replay import answering
from harness.plugin.graded import ArmAnswer, Graded, note_answer
from harness.plugin.session import CASE, EVALUATION

GRADED = pytest.StashKey[Graded]()
_NO_CASE = "belongs in a test that takes `pack` and `arm`, under pytest.mark.kit(NAME)"


def fixture_name(kit: str, arm: str) -> str:
    return f"{kit}_{arm}".replace("-", "_")


def _blind(pack: KeyedPack | Pack[Any]) -> Pack[Any]:
    return pack.blind if isinstance(pack, KeyedPack) else pack


@pytest.fixture
def pack(request: pytest.FixtureRequest) -> KeyedPack:
    """One pack of the kit: `.id`, `.text`, `.doc`, and `.key`, which no arm is shown."""
    if not hasattr(request, "param"):
        pytest.fail("`pack` belongs in a test under pytest.mark.kit(NAME)", pytrace=False)
    chosen = request.param
    return chosen if isinstance(chosen, KeyedPack) else chosen.pack


@pytest.fixture
def arm(request: pytest.FixtureRequest) -> Callable[[KeyedPack], ArmAnswer]:
    """One arm of the kit. `arm(pack)` is its answer, after the station."""
    stash = request.node.stash
    if (case := stash.get(CASE, None)) is None:
        pytest.fail(f"`arm` {_NO_CASE}", pytrace=False)
    function = request.getfixturevalue(fixture_name(case.kit.name, case.arm.name))

    def answer(pack: KeyedPack) -> ArmAnswer:
        settled = settle(case.kit, pack, function)
        if GRADED in stash:
            note_answer(stash[GRADED], settled)
        elif settled.error:
            raise settled.error
        return ArmAnswer(settled)

    return answer


@pytest.fixture
def graded(request: pytest.FixtureRequest) -> Graded:
    """Records graded fields: `graded.assert_fields(answer, key)` and `with graded.field(name)`."""
    if (case := request.node.stash.get(CASE, None)) is None:
        pytest.fail(f"`graded` {_NO_CASE}", pytrace=False)
    evaluation = request.config.stash[EVALUATION]
    recorder = Graded(case, evaluation.fetched(case), evaluation.project.grading)
    request.node.stash[GRADED] = recorder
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
