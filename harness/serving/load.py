"""`harness.load`: a shipped arm as a `Predictor`, for the program that does the job."""

from dataclasses import replace
from os import PathLike

from harness.arms.chain import Elsewhere
from harness.core.kit import Kit
from harness.errors import InputError
from harness.run.answerer import Answerer, OnlyALog, find_kit
from harness.run.input_columns import InputColumns
from harness.run.options import BuyOptions
from harness.serving.audit import AUDIT, Logger
from harness.serving.folder import is_saved_folder, open_folder
from harness.serving.predictor import Predictor, Then

# Runs of a paid function, a pipeline or `then` at once, in one batch.
_CONCURRENCY = 8


def load(
    kit: Kit | str | PathLike[str],
    arm: str | None = None,
    *,
    model: str | None = None,
    then: Then | None = None,
    run_paid: bool = True,
    max_usd: float | None = None,
    max_calls: int | None = None,
    concurrency: int | None = None,
    log: str | PathLike[str] | None = None,
    audit: float = AUDIT,
) -> Predictor:
    """An arm that answers texts, files and rows. By default, the accepted report's choice.

    `kit` is a saved folder, a kit of the project at or above the working folder, or the folder of
    a project that has one kit. A paid arm needs a cap, here or in `[limits]`, which holds for the
    predictor's whole life. `then` is your own function for what a chain passes on to a log or a
    review: it gets the row, and returns a dict, or a one-field answer's bare value. Where the
    choice is the logged system itself, `then` gets everything. With `log`, each row is recorded in
    that file for `harness watch`, and the share `audit` of them is also sent to the next stage.

    >>> answer = load("tickets")  # doctest: +SKIP
    >>> answer("You charged me twice")  # doctest: +SKIP
    {'queue': 'billing'}
    """
    if then is not None and not callable(then):
        raise InputError(f"then is a function that takes a row, not {type(then).__name__}")
    buying = BuyOptions(
        max_usd=max_usd, max_calls=max_calls, concurrency=concurrency, progress=False
    )
    answerer = _open(kit, arm, model, has_then=then is not None)
    uncapped = max_usd is None and max_calls is None
    if run_paid and _can_spend(answerer) and uncapped and answerer.project.models.limits.is_unset:
        raise InputError(
            f"{answerer.arm.name} spends money, so it needs a cap: pass max_usd= or max_calls=, or "
            "set one under [limits] in harness.toml. With run_paid=False it gives stored answers"
        )
    answerer = replace(answerer, advice="load it with run_paid=True")
    logger = None if log is None else Logger(log, audit, answerer, kit)
    return Predictor(
        answerer, buying, run_paid=run_paid, then=then, log=logger, own_concurrency=_CONCURRENCY
    )


def _open(
    kit: Kit | str | PathLike[str], arm: str | None, model: str | None, *, has_then: bool
) -> Answerer:
    if not isinstance(kit, Kit) and is_saved_folder(kit):
        return open_folder(kit, arm, model)
    project, name = find_kit(kit)
    if arm:
        return Answerer.named(project, name, arm, model)
    if model is not None:
        raise InputError("name the arm that is to use this model")
    try:
        return Answerer.recommended(project, name)
    except OnlyALog as log:
        if not has_then:
            raise
        return Answerer(project, project.kit(name), Elsewhere(log.arm), None, InputColumns())


def _can_spend(answerer: Answerer) -> bool:
    return any(not (model and model.local) for _, model in answerer.paid_stages)
