"""A shipped arm in a user's program: one row, a list or a frame in, and predictions out."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, fields, replace
from functools import partial
from importlib import import_module
from itertools import islice, zip_longest
from os import PathLike
from typing import TYPE_CHECKING, Any

from harness.arms.chain import Elsewhere, Unsure
from harness.calls.budget import CAP_REACHED, INTERRUPTED
from harness.core.arms import Arm
from harness.core.awaiting import await_if_needed
from harness.core.kit import Kit
from harness.core.pack import KeyedPack
from harness.data.columns import TEXT
from harness.data.new_packs import Given, pack_maker
from harness.errors import InputError
from harness.run.answerer import Answerer, Traced
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.options import BuyOptions
from harness.run.saving.bundle import Bundle, bundle_of
from harness.serving.folder import open_bundle
from harness.serving.frames import frame_like, frame_rows
from harness.serving.returns import typed_answer

if TYPE_CHECKING:
    from harness.calls.purchase import Purchase

Then = Callable[[Any], Any]

# So many rows are held as packs at a time.
_BATCH = 2_000


@dataclass(frozen=True)
class Prediction:
    """What became of one row. `answer` is None where it was passed on, or failed."""

    answer: dict[str, Any] | None = None
    confidence: float | None = None
    # The arm, or the stage of a chain, that gave the answer.
    answered_by: str | None = None
    # The row is unlike those that a learned floor learned from.
    unfamiliar: bool = False
    # The stage that must answer it, and was not asked.
    send_to: str | None = None
    error: str | None = None


@dataclass(frozen=True)
class Served:
    """A row as it was given and read, its way through the stages, and its prediction."""

    given: Any
    pack: KeyedPack | None
    traced: Traced
    prediction: Prediction
    # Why it has no answer, as a call on this row alone raises it.
    failure: Exception | None = None


# Gets each batch, and a function that sends some of its rows to their next stage.
Log = Callable[[Sequence[Served], Callable[[Sequence[Served]], list[Served]]], None]


class Predictor:
    """What `load` returns. Call it on one row, or give `predict` many. Threads can share it."""

    def __init__(
        self,
        answerer: Answerer,
        buying: BuyOptions | None = None,
        *,
        run_paid: bool = False,
        then: Then | None = None,
        log: Log | None = None,
        on_purchase: "Callable[[Purchase], str | None] | None" = None,
        own_concurrency: int = 1,
    ) -> None:
        """`on_purchase` gets each receipt, and may word why the buying stopped.

        `own_concurrency` is for the user's own code, since a model has a setting of its own.
        """
        self.answerer = answerer
        self._buying = buying or BuyOptions(progress=False)
        self._run_paid, self._then, self._log = run_paid, then, log
        self._on_purchase = on_purchase or _report
        self._own_concurrency = self._buying.concurrency or own_concurrency
        # Why nothing more may be bought: a pipeline has spent where no cap could hold it.
        self._barred = ""
        kit, columns = answerer.kit, answerer.columns
        dataset = answerer.project.dataset(kit.name)
        self._make_pack = pack_maker(kit, dataset, columns.names, columns.spellings)

    def __repr__(self) -> str:
        return f"<Predictor: {self.answerer.arm.name} of {self.answerer.kit.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy needs no file. No cap could follow it, so it has no buying, `then` or log."""
        bundle = bundle_of(self.answerer)
        return _copy, (bundle.manifest.kit.module, bundle)

    def stop_buying(self) -> None:
        self._run_paid = False

    def __call__(self, row: Given) -> dict[str, Any]:
        """One row's answer. Where it has none, this raises `InputError` with the reason."""
        if not _is_one_row(row):
            kind = type(row).__name__
            raise InputError(f"a call takes one text, dict or path, not {kind}; for many, .predict")
        [served] = self.serve([row], [self._read(row)])
        if served.failure:
            raise served.failure
        return served.prediction.answer  # type: ignore[return-value]

    def predict(self, rows: Any) -> Any:
        """A `Prediction` for each row of a list. For a frame, a frame with those as columns."""
        if self._is_a_row_of_cells(rows):
            rows = dict(rows)
        if (cells := frame_rows(rows)) is not None:
            predictions = self._predict(cells)
            names = [part.name for part in fields(Prediction)]
            columns = {name: [getattr(one, name) for one in predictions] for name in names}
            return frame_like(rows, columns)
        if isinstance(rows, str | bytes | PathLike | Mapping) or not isinstance(rows, Iterable):
            raise InputError(
                f"predict takes a list or a frame, not {type(rows).__name__}; "
                "put one row in a list, or call the predictor on it"
            )
        return self._predict(rows)

    def _is_a_row_of_cells(self, given: Any) -> bool:
        """Whether a pandas Series is one row of a frame, and not a column of texts."""
        if not (hasattr(given, "to_frame") and hasattr(given, "keys")):
            return False
        return any(name in given for name in self.answerer.columns.names or [TEXT])

    def _predict(self, rows: Iterable[Any]) -> list[Prediction]:
        predictions: list[Prediction] = []
        rows = iter(rows)
        while batch := list(islice(rows, _BATCH)):
            served = self.serve(batch, list(map(self._read, batch)))
            predictions += [one.prediction for one in served]
        return predictions

    def _read(self, row: Any) -> KeyedPack | InputError:
        if isinstance(row, InputError):
            return row
        if not _is_one_row(row):
            return InputError(f"a row is a text, a dict or a path, not {type(row).__name__}")
        try:
            return self._make_pack(row)
        except InputError as error:
            return error
        except Exception as error:
            return InputError(f"the row cannot be read: {type(error).__name__}: {error}")

    def serve(
        self,
        rows: Sequence[Any],
        packs: Sequence[KeyedPack | InputError],
        known: Sequence[Traced | None] = (),
    ) -> list[Served]:
        """Answer and log one batch: the rows as `then` is to get them, and each as it was read.

        A pack whose way is `known`, from a worker's copy, is not answered again.
        """
        buy = self._buy if self._run_paid else None
        pairs = list(zip_longest(packs, known))
        new = [pack for pack, traced in pairs if isinstance(pack, KeyedPack) and not traced]
        traces = iter(self.answerer.trace(new, buy))
        served = []
        for row, (pack, traced) in zip(rows, pairs, strict=True):
            if isinstance(pack, KeyedPack):
                served.append(_served(row, pack, traced or next(traces)))
            elif isinstance(arm := self.answerer.arm, Elsewhere):  # It alone need read the row.
                served.append(_served(row, None, Traced(Unsure(str(pack)), arm.name)))
            else:
                served.append(_served(row, None, Traced(pack)))
        served = self._with_then(served)
        if self._log:
            self._log(served, self.ask_next)
        return served

    def ask_next(self, served: Sequence[Served]) -> list[Served]:
        """Send rows that free code kept to the first stage that is not free, or else to `then`."""
        packs = [one.pack for one in served if one.pack]
        if stage := next((s for s in self.answerer.stages if not is_free(s)), None):
            traces = self.answerer.trace(packs, self._buy if self._run_paid else None, stage)
        else:
            traces = [Traced(Unsure("there is no next stage"), "then")] * len(packs)
        asked = zip(served, traces, strict=True)
        return self._with_then([_served(one.given, one.pack, traced) for one, traced in asked])

    def _buy(self, evaluation: Evaluation, cases: Sequence[Case]) -> str:
        if self._barred:
            return self._barred
        options = self._buying
        if not cases[0].model:
            options = replace(options, concurrency=self._own_concurrency)
        purchase = evaluation.buy(cases, options)
        why = purchase.stopped
        if why and why.code == "calls_unseen":
            self._barred = why.text
        return self._on_purchase(purchase) or (why.text if why else "")

    def _with_then(self, served: list[Served]) -> list[Served]:
        """The rows again, with `then`'s answer to each that is for a log or a person."""
        places = [n for n, one in enumerate(served) if isinstance(one.failure, Unsure)]
        if not (self._then and places):
            return served
        ask = partial(_ask, self._then, self.answerer.kit)
        width = min(self._own_concurrency, len(places))
        if width == 1:
            answered = [ask(served[place]) for place in places]
        else:
            threads = ThreadPoolExecutor(width)
            try:
                asking = [threads.submit(copy_context().run, ask, served[n]) for n in places]
                answered = [one.result() for one in asking]
            finally:
                threads.shutdown(cancel_futures=True)
        by_place = dict(zip(places, answered, strict=True))
        return [by_place.get(place, one) for place, one in enumerate(served)]


def is_free(stage: Arm) -> bool:
    return not (stage.paid or isinstance(stage, Elsewhere))


def _is_one_row(given: Any) -> bool:
    """A pandas Series is a row if its index names columns, as in `frame.apply(..., axis=1)`."""
    if isinstance(given, str | PathLike | Mapping):
        return True
    if hasattr(given, "itertuples") or not hasattr(given, "keys"):
        return False
    return all(isinstance(name, str) for name in given.keys())  # noqa: SIM118


def _served(given: Any, pack: KeyedPack | None, traced: Traced) -> Served:
    result, unfamiliar = traced.result, traced.unfamiliar
    if not isinstance(result, InputError):
        if not (unfit := result.rechecked.keys() - result.fitting.keys()):
            answer = dict(result.rechecked)
            prediction = Prediction(answer, result.confidence, traced.stage, unfamiliar)
            return Served(given, pack, traced, prediction)
        field = min(unfit)
        result = InputError(f"the answer's {field} does not fit: {result.misfits.get(field)}")
    if traced.send_to:
        prediction = Prediction(unfamiliar=unfamiliar, send_to=traced.send_to)
    else:
        prediction = Prediction(unfamiliar=unfamiliar, error=str(result))
    if isinstance(result, Unsure):
        result = Unsure(
            f"this row is for {traced.stage}, which cannot be asked from here; "
            "load with then=, a function that asks it, or use .predict, which gives send_to"
        )
    return Served(given, pack, traced, prediction, result)


def _ask(then: Then, kit: Kit, served: Served) -> Served:
    passed_on = served.prediction
    try:
        answer = await_if_needed(then(served.given))
    except Exception as error:
        why = f"then raised {type(error).__name__}: {error}"
        return replace(served, prediction=replace(passed_on, error=why), failure=error)
    try:
        # A dict is the caller's own, and may hold more than the answer.
        answer = answer if isinstance(answer, dict) else typed_answer(kit, answer)
    except (InputError, ValueError) as error:
        why = f"then returned a {type(answer).__name__} that is no answer ({error}); return a dict"
        return replace(served, prediction=replace(passed_on, error=why), failure=InputError(why))
    prediction = Prediction(answer, None, passed_on.send_to, passed_on.unfamiliar)
    return replace(served, prediction=prediction, failure=None)


def _report(purchase: "Purchase") -> str | None:
    """Tell a program what a command would print."""
    why = purchase.stopped
    if why and why.code == INTERRUPTED:
        raise KeyboardInterrupt
    for notice in purchase.warnings:
        if notice.severity == "warning":
            warnings.warn(notice.text, stacklevel=2)
    if why and why.code == CAP_REACHED and (name := why.args["setting"]).startswith("max_"):
        return (
            f"this predictor's next call would pass its cap, {name} = {why.args['cap']}. "
            f"Load it again, with a higher {name} if need be"
        )
    return None


def _copy(module: str, bundle: Bundle) -> Predictor:
    if module:
        import_module(module)  # As pickle does for any function.
    return Predictor(replace(open_bundle(bundle), advice="a pickled copy never spends"))
