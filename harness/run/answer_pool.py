"""Spread a long run of a floor's answers over the machine's cores, in the packs' order."""

import os
import signal
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from threading import Thread
from time import perf_counter

from harness.core.errors import InputError
from harness.data.sources import Contents
from harness.project import Project
from harness.run.answers import Answerer, AnswerRecord

Given = Contents | InputError
Answered = AnswerRecord | InputError

# So many seconds of answers show the pace. Workers take about half a second to start, so they pay
# only with several times that much left, and on packs that are slower than sending them.
_TRIAL, _AHEAD, _QUICK = 0.1, 12, 0.0003
# In characters. It bounds the memory that waiting packs take.
_BATCH_TEXT = 1_000_000
_MOST_JOBS = 8

# A worker's own.
_answerer: Answerer


def answer_all(answerer: Answerer, packs: Iterable[Given], jobs: int | None) -> Iterator[Answered]:
    """A paid or trained arm stays in this process, which holds its replies or its fit."""
    packs, jobs = iter(packs), jobs or min(_cores(), _MOST_JOBS)
    if jobs > 1 and not (answerer.arm.paid or answerer.arm.needs_fit):
        spent, size = 0.0, 0
        while spent < _TRIAL and (pack := next(packs, None)):
            start = perf_counter()
            record = answerer.record(pack)
            # The first also pays for imports and empty caches.
            spent, size = spent + (perf_counter() - start) * bool(size), size + 1
            yield record
        batches = iter(lambda: _batch(packs, size), [])
        ahead = list(islice(batches, _AHEAD if spent > _QUICK * size else 0))
        if len(ahead) == _AHEAD:
            yield from _in_workers(answerer, chain(ahead, batches), jobs)
            return
        yield from map(answerer.record, chain.from_iterable(ahead))
    yield from map(answerer.record, packs)


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _batch(packs: Iterator[Given], size: int) -> list[Given]:
    batch, characters = [], 0
    for pack in islice(packs, size):
        batch.append(pack)
        characters += len(pack.text) if isinstance(pack, Contents) else 0
        if characters > _BATCH_TEXT:
            break
    return batch


def _in_workers(
    answerer: Answerer, batches: Iterator[list[Given]], jobs: int
) -> Iterator[Answered]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    # Each imports the kit for itself. A fork would share the connections that it had opened.
    names = answerer.evaluation.project.root, answerer.kit.name, answerer.arm.name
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
    return list(map(_answerer.record, batch))
