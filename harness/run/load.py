"""`harness.load`: an arm as a function, for the program that does the job."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from typing import Any

from harness.arms.chain import Unsure
from harness.calls.budget import CAP_REACHED, INTERRUPTED
from harness.core.kit import Kit
from harness.core.notices import Notice
from harness.data.new_packs import Given, pack_maker
from harness.errors import InputError
from harness.run.answerer import Answerer, OnlyALog, find_kit
from harness.run.options import BuyOptions


def load(
    kit: Kit | str | PathLike[str],
    arm: str | None = None,
    *,
    model: str | None = None,
    then: Callable[[Any], dict[str, Any]] | None = None,
    run_paid: bool = True,
    max_usd: float | None = None,
    max_calls: int | None = None,
) -> Callable[[Given], dict[str, Any]]:
    """A function from a text, file or row to its answer. By default, the accepted report's choice.

    `kit` is a kit of the project at or above the working folder, or the folder of a project that
    has one kit. A paid arm needs a cap, here or in `[limits]`, which holds for the function's
    whole life. Where there is no answer, the function raises `InputError` with the reason. A
    chain that ends in a log or a review needs `then`, your own function for what it passes on.
    Where the choice is the logged system itself, `then` gets everything.

    >>> answer = load("tickets")  # doctest: +SKIP
    >>> answer("You charged me twice")  # doctest: +SKIP
    {'queue': 'billing'}
    """
    project, name = find_kit(kit)
    if arm is None and model is not None:
        raise InputError("name the arm that is to use this model")
    try:
        if arm:
            answerer = Answerer.named(project, name, arm, model)
        else:
            answerer = Answerer.recommended(project, name)
    except OnlyALog:
        if then is None:
            raise
        return then
    if answerer.sends_to and then is None:
        raise InputError(
            f"{answerer.arm.name} sends what it is unsure of to {answerer.sends_to}, which cannot "
            "be asked from here; pass then=, a function that asks it"
        )
    advice = "the buying stopped before it" if run_paid else "load it with run_paid=True"
    answerer = replace(answerer, advice=advice)
    make = pack_maker(
        answerer.kit, project.dataset(name), answerer.columns.names, answerer.columns.spellings
    )
    caps = BuyOptions(max_usd=max_usd, max_calls=max_calls, progress=False)
    uncapped = max_usd is None and max_calls is None
    if run_paid and _can_spend(answerer) and uncapped and project.models.limits.is_unset:
        raise InputError(
            f"{answerer.arm.name} spends money, so it needs a cap: pass max_usd= or max_calls=, or "
            "set one under [limits] in harness.toml. With run_paid=False it gives stored answers"
        )

    def answer(given: Given) -> dict[str, Any]:
        pack = make(given)
        if run_paid and answerer.lacks_replies(pack):
            _raise_if_stopped(answerer.buy([pack], caps).stopped)
        [checked] = answerer.answer([pack])
        if isinstance(checked, Unsure) and then:
            return then(given)
        if isinstance(checked, InputError):
            raise checked
        if unfit := checked.rechecked.keys() - checked.fitting.keys():
            field = min(unfit)
            raise InputError(f"the answer's {field} does not fit: {checked.misfits.get(field)}")
        return dict(checked.rechecked)

    return answer


def _can_spend(answerer: Answerer) -> bool:
    return any(not (model and model.local) for _, model in answerer.paid_stages)


def _raise_if_stopped(why: Notice | None) -> None:
    if why is None:
        return
    if why.code == INTERRUPTED:
        raise KeyboardInterrupt
    if why.code == CAP_REACHED and (name := why.args["setting"]) in ("max_usd", "max_calls"):
        raise InputError(
            f"this function's next call would pass its cap, {name} = {why.args['cap']}. "
            f"Load it again, with a higher {name} if need be"
        )
    raise InputError(why.text)
