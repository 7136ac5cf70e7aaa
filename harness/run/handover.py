"""A run with no labels: the kit and data that it needs, and what its header promises."""

from dataclasses import replace

from harness.arms.chain import Cascade
from harness.arms.recorded import Recorded
from harness.core.kit import Kit
from harness.data.columns import columns_of_labels
from harness.data.dataset import Dataset
from harness.errors import InputError
from harness.project import Project
from harness.records.header import Handover


def with_log_as_key(kit: Kit, dataset: Dataset) -> tuple[Kit, Dataset]:
    """Add what a caller's kit lacks: the log as an arm and as the key, and a cascade before it."""
    fields = list(kit.answer.model_fields)
    logs = [arm for arm in kit.arms if isinstance(arm, Recorded)]
    if not logs:
        named = columns_of_labels(kit, dataset) or {name: name for name in fields}
        logs = [Recorded("log", named)]
        kit = replace(kit, arms=[*kit.arms, *logs])
    log = logs[0]
    columns = {fields[0]: log.answers} if log.columns and len(fields) == 1 else {}
    if isinstance(log.answers, dict):
        columns = {name: log.answers[name] for name in fields if name in log.answers}
    if len(logs) > 1 or not columns:
        raise InputError("`agreement` needs one log, with a column of the data for each field")
    if dataset.label_columns and {*dataset.label_columns} != {*columns.values()}:
        raise InputError("`agreement` is for data with no labels; leave out one or the other")
    if not any(isinstance(arm, Cascade) and arm.then is log for arm in kit.arms):
        floor = kit.bar_floor if kit.bar else [a for a in kit.rivals if a is not log][-1]
        kit = replace(kit, arms=[*kit.arms, Cascade(f"{floor.name}-then-{log.name}", floor, log)])
    return kit, replace(dataset, labels=columns)


def handover_of(project: Project, name: str) -> Handover | None:
    """Only the kit's first cascade before a log is judged, so that there is one try."""
    corpus = project.corpus(name)
    if corpus.agreement is None:
        return None
    stakes = project.stakes(name)
    for arm in project.kit(name).arms:
        if isinstance(arm, Cascade) and isinstance(arm.then, Recorded):
            return Handover(
                agreement=corpus.agreement,
                chain=arm.name,
                floor=arm.first.name,
                log=arm.then.name,
                learned_from=len(corpus.examples),
                volume=stakes.volume if stakes else project.table(name).volume,
            )
    raise InputError(f"with `agreement`, the kit {name} needs a Cascade from a floor to its log")
