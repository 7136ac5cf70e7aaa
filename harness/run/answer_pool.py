"""Answer many packs in their order: in batches, or spread over the machine's cores."""

import os
import signal
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from threading import Thread
from time import perf_counter

from harness.data.sources import Contents
from harness.errors import InputError
from harness.project import Project
from harness.run.answer_records import AnswerRecord, Given, answer_batch
from harness.run.answerer import Answerer

Answered = AnswerRecord | InputError

# So many seconds of answers show the pace, and make one batch for a worker.
_TRIAL_SECONDS = 0.1
# Workers take about half a second to start, so they pay only with this many batches left, and on
# packs that are slower than sending them.
_BATCHES_LEFT, _SECONDS_TO_SEND = 12, 0.0003
# These bound the memory that waiting packs take.
_BATCH_PACKS, _BATCH_CHARACTERS = 500, 1_000_000
_MOST_JOBS = 8

# The Answerer of this worker process.
_answerer: Answerer


def answer_all(answerer: Answerer, packs: Iterable[Given], jobs: int | None) -> Iterator[Answered]:
    """Each pack's row. A paid or trained arm stays here, with its replies or its fit."""
    packs, jobs = iter(packs), jobs or min(_cores(), _MOST_JOBS)
    declared = answerer.kit.arm(answerer.arm.name)
    if jobs > 1 and not (declared.paid or declared.needs_fit):
        return _spread(answerer, packs, jobs)
    # Any other arm gains nothing from a batch, and its rows should come as they are made.
    batches = _batches(packs, _BATCH_PACKS if declared.needs_fit else 1)
    return (record for batch in batches for record in answer_batch(answerer, batch))


def _spread(answerer: Answerer, packs: Iterator[Given], jobs: int) -> Iterator[Answered]:
    """Time the first few packs here, and give the rest to workers if that will pay."""
    # The first is not timed, since it pays for imports and empty caches.
    yield from answer_batch(answerer, list(islice(packs, 1)))
    seconds, timed = 0.0, 0
    while seconds < _TRIAL_SECONDS and (pack := next(packs, None)):
        start = perf_counter()
        [record] = answer_batch(answerer, [pack])
        seconds, timed = seconds + perf_counter() - start, timed + 1
        yield record
    batches = _batches(packs, timed)
    ahead = list(islice(batches, _BATCHES_LEFT if seconds > _SECONDS_TO_SEND * timed else 0))
    if len(ahead) == _BATCHES_LEFT:
        yield from _in_workers(answerer, chain(ahead, batches), jobs)
    else:
        for pack in chain(*ahead, packs):
            yield from answer_batch(answerer, [pack])


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _batches(packs: Iterator[Given], size: int) -> Iterator[list[Given]]:
    batch, characters = [], 0
    for pack in packs:
        batch.append(pack)
        characters += len(pack.text) if isinstance(pack, Contents) else 0
        if len(batch) >= size or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _in_workers(
    answerer: Answerer, batches: Iterator[list[Given]], jobs: int
) -> Iterator[Answered]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    # Each imports the kit for itself. A fork would share the connections that it had opened.
    names = answerer.project.root, answerer.kit.name, answerer.arm.name
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start, names)
    try:
        waiting = deque(pool.submit(_answer, batch) for batch in islice(batches, 3 * jobs))
        while waiting:
            yield from waiting.popleft().result()
            waiting.extend(pool.submit(_answer, batch) for batch in islice(batches, 1))
    except BrokenExecutor:
        raise InputError("a worker process died; run again with --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(root: Path, kit: str, arm: str) -> None:
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    global _answerer
    Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What a kit prints must not land in the middle of a row.
    _answerer = Answerer.named(Project(root), kit, arm)


def _answer(batch: list[Given]) -> list[Answered]:
    return [record for pack in batch for record in answer_batch(_answerer, [pack])]
