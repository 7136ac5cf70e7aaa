"""`harness.evaluate`: a whole evaluation in one call."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from harness.core.flags import as_arguments
from harness.core.kit import Kit
from harness.core.lean import seldom_collecting
from harness.core.progress import step, wanted
from harness.core.stakes import Stakes
from harness.data.corpus import Corpus
from harness.data.dataset import Dataset, as_dataset
from harness.data.leaks import load_screened
from harness.errors import InputError
from harness.project import Project
from harness.run.context import with_context
from harness.run.evaluation import Evaluation
from harness.run.handover import with_log_as_key
from harness.run.options import BuyOptions
from harness.run.result import Result, user_rows
from harness.run.saving.choosing import Graded
from harness.run.selection import Selection, check_names
from harness.run.teachers import teaching_cases

_ERRORS_SHOWN = 3


@seldom_collecting()
def evaluate(
    kit: Kit | str,
    data: Any = None,
    *,
    train: Any = None,
    models: str | Iterable[str] | Mapping[str, Mapping[str, Any]] = (),
    stakes: Stakes | None = None,
    margin: float | None = None,
    agreement: float | None = None,
    current: str | None = None,
    arms: str | Iterable[str] = (),
    limit: int | None = None,
    sample_packs: int | None = None,
    run_paid: bool = False,
    max_usd: float | None = None,
    max_calls: int | None = None,
    concurrency: int | None = None,
    retry_set_aside: bool = False,
    until_decided: bool = False,
    batch_api: bool = False,
    progress: bool = True,
) -> Result:
    """Run a kit's arms on some data, grade them, and decide what to use.

    `data` and `train` are each a `Dataset`, a path, dicts or a data frame. Inside a project, `kit`
    may be a name, and `data` is by default that kit's own. `models` are names, or names with the
    settings that `[models.NAME]` would have. No model is called without `run_paid`.

    With `agreement`, the data has a log's answers and no labels. The result is then the share that
    the last floor can take, while at least that share of all answers stays the same.

    >>> from pydantic import BaseModel
    >>> from harness import Floor
    >>> class Ticket(BaseModel):
    ...     urgent: bool
    >>> shouts = Floor("shouts", lambda pack: {"urgent": "!" in pack.text})
    >>> rows = [{"text": "Help!", "urgent": True}, {"text": "No rush!", "urgent": False}]
    >>> result = evaluate(Kit(name="tickets", answer=Ticket, arms=[shouts]), rows)
    >>> result.to_dict()["arms"][0]["score"], result.decision.use
    (0.5, 'shouts')
    """
    project = Project.find()
    if isinstance(models, Mapping):
        project.define_models(models)
    if margin is not None and not 0 <= margin < 1:
        raise InputError(f"the margin is a share, such as 0.02 for two points, and not {margin}")
    job = project.kit(kit) if isinstance(kit, str) else kit
    if not isinstance(job, Kit):
        raise InputError(f"evaluate takes a Kit or a kit's name, and not {type(kit).__name__}")
    if agreement is not None:
        if data is None:
            raise InputError("`agreement` needs the log as `data`; a project sets its own")
        data = replace(as_dataset(data), agreement=agreement)
    if isinstance(data, Dataset) and data.agreement:
        job, data = with_log_as_key(job, data)
    with wanted(progress):
        own, dataset = _use(project, job, data, train, stakes, margin)
    project.set_current(job.name, current)
    selection = Selection(
        kits=(job.name,),
        arms=_names(arms),
        models=_names(models),
        limit=limit,
        sample=sample_packs,
        recorded_models=not (own or run_paid),
    )
    with as_arguments(), wanted(progress):
        options = BuyOptions(
            max_usd=max_usd,
            max_calls=max_calls,
            concurrency=concurrency,
            retry_set_aside=retry_set_aside,
            until_decided=until_decided,
            batch_api=batch_api,
            progress=progress,
        )
        evaluation = Evaluation(project, own=own)
        result = run_whole(evaluation, dataset, selection, options, run_paid=run_paid)
    if result.stopped:
        warnings.warn(result.stopped, stacklevel=3)
    return result


def _names(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _use(
    project: Project, kit: Kit, data: Any, train: Any, stakes: Stakes | None, margin: float | None
) -> tuple[bool, Dataset]:
    """Give the project this kit. Returns whether the packs are a caller's, and their dataset."""
    listed = kit.name in project.settings.kits
    if data is None and not listed:
        raise InputError(f"give evaluate the data: no project here has packs for {kit.name}")
    path = None if data is None else as_dataset(data).path
    kept = listed and path is not None and path.resolve() == project.packs_path(kit.name).resolve()
    project.use(kit, None, stakes, margin)
    if data is None or (kept and not hasattr(data, "labels")):
        data, key = project.dataset(kit.name), project.named_key(kit.name)
        train = project.train_path(kit.name) if train is None else train
        kept = True
    else:
        data, key = as_dataset(data), None
    if kept:
        corpus = project.read_corpus(kit.name, data, key, train)
    else:
        data, corpus = load_screened(kit, data, chosen=data.inputs is not None, train=train)
    project.use(kit, corpus, stakes, margin)
    return not kept, as_dataset(data)


@seldom_collecting()
def run_whole(
    evaluation: Evaluation,
    dataset: Dataset,
    selection: Selection,
    options: BuyOptions,
    *,
    run_paid: bool,
) -> Result:
    """Plan, buy, run and report on the one kit of the selection."""
    project, [name] = evaluation.project, selection.kits
    refuse_errors(project.corpus(name))
    check_names(project, selection)
    project.stakes(name)  # A mistake in these two is named before anything is bought.
    project.current(name)
    cases = evaluation.plan(name, selection)
    evaluation.select(cases)
    paid = [case for case in cases if case.paid]
    if selection.teach:
        paid += teaching_cases(project, name, selection.models, selection.teach)
    if evaluation.own:
        evaluation.fits.teachers = selection.models
    # What is wrong with an arm's own files is said before anything is bought.
    evaluation.prepare(case for case in cases if not case.arm.shares)
    purchase = None
    if run_paid and paid:
        # One scan shows whether an arm needs OCR, which would stop the run after it had paid.
        for case in {case.group: case for case in cases if case.pack.blind.needs_ocr}.values():
            if not case.arm.shares and not case.lacks_model:
                evaluation.run(case)
        purchase = evaluation.buy(paid, options)
    evaluation.prepare(cases)
    with step("Grading", len(cases)) as graded:
        rows = []
        for case in cases:
            if not case.lacks_model:
                rows.append(evaluation.run(case))
            graded.done += 1
        del cases, paid
        [run] = evaluation.gather(rows) or [evaluation.empty_run(name)]
        run = with_context(evaluation, run)
    return Result(
        run,
        evaluation.history(name),
        purchase,
        Graded.of(evaluation, name, dataset),
        user_rows(run, project.corpus(name), dataset),
        row_text=project.settings.row_text,
    )


def refuse_errors(corpus: Corpus) -> None:
    """Raise a corpus's errors. A score on its readable rows alone would be of something else."""
    errors: Sequence[InputError] = corpus.errors
    if len(errors) == 1:
        raise errors[0]
    if errors:
        more = f"; and {len(errors) - _ERRORS_SHOWN:,} more" if len(errors) > _ERRORS_SHOWN else ""
        raise InputError("; ".join(map(str, errors[:_ERRORS_SHOWN])) + more)
