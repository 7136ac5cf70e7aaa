"""Answer a stream of packs in their order: here, on this machine's cores, or on a Dask cluster.

Only this process reads files, buys and logs. Workers get packs as they were read, and run the free
stages, so a batch that is run twice costs nothing.
"""

import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib import import_module
from time import perf_counter
from typing import Any, NamedTuple

from harness.core.pack import KeyedPack
from harness.data.sources import Contents
from harness.errors import InputError
from harness.run.answer_records import AnswerRecord, Given, parse, record_of
from harness.run.answerer import Answerer, NoReply, Traced
from harness.run.saving.bundle import bundle_of
from harness.serving.cluster import in_processes, on_dask
from harness.serving.folder import open_bundle
from harness.serving.predictor import Predictor

# These bound the memory that waiting packs take.
_BATCH_PACKS, _BATCH_CHARACTERS = 1_000, 2_000_000
# Processes take about this long to start, so a shorter run does without.
_TRIAL_SECONDS = 0.5
_MOST_JOBS = 8


class Answered(NamedTuple):
    record: AnswerRecord | InputError
    # None for a pack that could not be read.
    traced: Traced | None


Batches = Iterator[tuple[list[Given], list[Answered]]]


def answer_batch(
    predictor: Predictor, batch: Sequence[Given], known: Sequence[Traced | None] = ()
) -> list[Answered]:
    """The row of each pack. Whatever goes wrong costs one pack."""
    answerer = predictor.answerer
    packs = [parse(answerer.kit, given) for given in batch]
    rows = [(one.cells or one.text) if isinstance(one, Contents) else None for one in batch]
    answered = []
    for given, pack, served in zip(batch, packs, predictor.serve(rows, packs, known), strict=True):
        if isinstance(given, Contents) and isinstance(pack, KeyedPack):
            record = record_of(answerer, given.source, pack, served.traced)
            answered.append(Answered(record, served.traced))
        else:
            assert isinstance(pack, InputError)
            answered.append(Answered(pack, None))
    return answered


def here(predictor: Predictor, packs: Iterable[Given], *, at_once: bool) -> Batches:
    """With `at_once` there is one batch, as a provider's batch interface wants."""
    # A plain floor gains nothing from a batch, and its rows should come as they are made.
    size = 1 if _is_plain(predictor.answerer) else _BATCH_PACKS
    batches = [list(packs)] if at_once else _batches(packs, size)
    for batch in batches:
        yield batch, answer_batch(predictor, batch)


def on_cores(
    answerer: Answerer, reopen: Callable[[], Answerer], packs: Iterable[Given], jobs: int
) -> Batches:
    """The first packs are answered here. They show how many make a batch for a worker."""
    packs, free, done = iter(packs), Predictor(answerer), 0
    due = perf_counter() + _TRIAL_SECONDS
    for batch, answered in here(free, packs, at_once=False):
        yield batch, answered
        done += len(batch)
        if perf_counter() > due:
            size = min(max(len(batch), done // 4), _BATCH_PACKS)
            yield from in_processes(jobs, partial(_reopened, reopen), _batches(packs, size))
            return


def on_cluster(answerer: Answerer, packs: Iterable[Given], address: str) -> Batches:
    prepare = partial(_unbundled, pickle.dumps(bundle_of(answerer)))
    return on_dask(address, prepare, _batches(packs, _BATCH_PACKS))


def finished(predictor: Predictor, batches: Batches, *, logs: bool, at_once: bool) -> Batches:
    """Workers' batches, with what only this process can do: find or buy replies, and log."""
    if at_once:
        batches = iter([_as_one(batches)])
    for batch, answered in batches:
        traces = [one.traced for one in answered]
        lacking = {n for n, one in enumerate(traces) if one and isinstance(one.result, NoReply)}
        places = range(len(batch)) if logs else sorted(lacking)
        if places:
            known = [None if place in lacking else traces[place] for place in places]
            again = answer_batch(predictor, [batch[place] for place in places], known)
            for place, one in zip(places, again, strict=True):
                answered[place] = one
        yield batch, answered


def _as_one(batches: Batches) -> tuple[list[Given], list[Answered]]:
    packs: list[Given] = []
    answers: list[Answered] = []
    for batch, answered in batches:
        packs += batch
        answers += answered
    return packs, answers


def usual_jobs(answerer: Answerer) -> int:
    """A learned floor has threads of its own, and each process would hold its weights."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, _MOST_JOBS) if _is_plain(answerer) else 1


def _is_plain(answerer: Answerer) -> bool:
    return not (answerer.paid_stages or answerer.is_learned)


def _reopened(reopen: Callable[[], Answerer]) -> Callable[[Any], list[Answered]]:
    return partial(answer_batch, Predictor(reopen()))


def _unbundled(pickled: bytes) -> Callable[[Any], list[Answered]]:
    bundle = pickle.loads(pickled)
    if module := bundle.manifest.kit.module:  # The user has imported it, to get this far.
        import_module(module)
    return partial(answer_batch, Predictor(open_bundle(bundle)))


def _batches(packs: Iterable[Given], size: int) -> Iterator[list[Given]]:
    batch, characters = [], 0
    for pack in packs:
        batch.append(pack)
        characters += len(pack.text) if isinstance(pack, Contents) else 0
        if len(batch) >= size or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
