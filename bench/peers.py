"""The same work in other harnesses: `python peers.py NAME ARGUMENT...`, in their environment."""

import json
import sys
from pathlib import Path

from trivial import FIELDS, solve, text


def pydantic_evals_graded(count: str) -> None:
    from pydantic_evals import Case, Dataset
    from pydantic_evals.evaluators import Evaluator

    class Fields(Evaluator):
        def evaluate(self, ctx):
            return {name: ctx.output[name] == ctx.expected_output[name] for name in FIELDS}

    texts = map(text, range(int(count)))
    cases = [Case(name=given, inputs=given, expected_output=solve(given)) for given in texts]

    async def task(given):
        return solve(given)

    dataset = Dataset(name="trivial", cases=cases, evaluators=[Fields()])
    report = dataset.evaluate_sync(task, progress=False)
    assert sum(a.value for case in report.cases for a in case.assertions.values()) == 6 * int(count)


def pydantic_evals_answers(kit_name: str, folder: str) -> None:
    """What `harness answer` does, with no grading: read, parse, floor, station, one jsonl row."""
    from pydantic_evals import Case, Dataset

    if kit_name == "trivial":
        answer = solve
    else:
        from harness.project import Project

        kit = Project.find().kit(kit_name)

        def answer(given):
            pack = kit.read("pack", given).blind
            refused = kit.refuse and kit.refuse(pack)
            return refused or kit.station(pack, kit.bar_floor.answer(pack))

    async def task(path):
        return answer(path.read_text("utf-8"))

    cases = [Case(name=path.name, inputs=path) for path in sorted(Path(folder).glob("*.txt"))]
    report = Dataset(name=kit_name, cases=cases).evaluate_sync(task, progress=False)
    assert len(report.cases) == len(cases)
    for case in report.cases:
        print(json.dumps({"file": case.name, **case.output}))


def deepeval(count: str) -> None:
    from deepeval import evaluate
    from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig
    from deepeval.metrics import BaseMetric
    from deepeval.test_case import LLMTestCase

    class Fields(BaseMetric):
        threshold = 1.0

        def measure(self, case, *_, **__):
            got, expected = json.loads(case.actual_output), json.loads(case.expected_output)
            self.score = sum(got[name] == expected[name] for name in FIELDS) / len(FIELDS)
            self.success = self.score >= self.threshold
            return self.score

        async def a_measure(self, case, *_, **__):
            return self.measure(case)

        def is_successful(self):
            return self.success

    cases = [
        LLMTestCase(
            input=given,
            actual_output=json.dumps(solve(given)),
            expected_output=json.dumps(solve(given)),
        )
        for given in map(text, range(int(count)))
    ]
    result = evaluate(
        cases,
        [Fields()],
        async_config=AsyncConfig(run_async=False),
        cache_config=CacheConfig(write_cache=False),
        display_config=DisplayConfig(show_indicator=False, print_results=False),
    )
    assert sum(found.success for found in result.test_results) == int(count)


def inspect(count: str) -> None:
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import Score, accuracy, scorer
    from inspect_ai.solver import solver

    @solver
    def code():
        async def answer(state, generate):
            state.output.completion = json.dumps(solve(state.input_text))
            return state

        return answer

    @scorer(metrics={name: [accuracy()] for name in FIELDS})
    def fields():
        async def score(state, target):
            got, expected = json.loads(state.output.completion), json.loads(target.text)
            return Score(value={name: int(got[name] == expected[name]) for name in FIELDS})

        return score

    texts = map(text, range(int(count)))
    samples = [Sample(input=given, target=json.dumps(solve(given))) for given in texts]
    task = inspect_ai.Task(dataset=samples, solver=code(), scorer=fields())
    [log] = inspect_ai.eval(task, model="mockllm/model", display="none")
    assert log.results.completed_samples == int(count)


def tracer_router() -> None:
    """Fit on the log in the working folder, and print what it does with each fresh row."""
    import numpy as np
    from tracer.api import fit, load_router
    from tracer.config import FitConfig
    from tracer.fit.pipeline import apply_stage
    from tracer.policy.artifacts import load_pipeline

    # Its own notes advise against boosted trees where there are many classes.
    config = FitConfig(
        target_teacher_agreement=0.95, frontier_targets=(0.95,), skip_candidates=("gbt",)
    )
    fit("traces.jsonl", "tracer", np.load("log.npy"), config)
    fresh, fitted = np.load("fresh.npy"), load_pipeline(Path("tracer"))
    taken = load_router("tracer").predict_batch(fresh)["labels"]
    classes, _, scores = apply_stage(fitted["pipeline"]["stages"][0], fresh)
    guesses = [fitted["label_space"][int(number)] for number in classes]
    print(json.dumps([taken, guesses, scores.tolist()]))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
