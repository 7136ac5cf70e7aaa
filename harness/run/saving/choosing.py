"""Which arm is saved, from a project or from one evaluation's result, and when it may not be."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.arms.chain import Chain, Elsewhere, Routed
from harness.calls.settings import Models
from harness.core.arms import Arm
from harness.core.kit import Kit
from harness.core.training import Fittable
from harness.core.whole import EXAMPLES_HEADING, WholeCall
from harness.data.corpus import Corpus
from harness.data.dataset import Dataset
from harness.errors import InputError
from harness.project import Project
from harness.run.answerer import Answerer, accepted_analysis
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.input_columns import InputColumns, input_columns
from harness.run.outcomes import changes
from harness.run.saving.bundle import Bundle, bundle_of, bundled, needs_its_data, reading_of
from harness.run.saving.card import Card, card_of
from harness.run.saving.kits import arms_of
from harness.run.saving.manifest import Reading

# In characters. A shorter cell may well be a label, or a word of the instructions.
_SHORTEST_QUOTE = 25


@dataclass(frozen=True)
class Graded:
    """All that saving needs of an evaluation. It holds no pack, so a result stays small."""

    kit: Kit
    reading: Reading
    models: Models
    # By learned floor, the file of its fit on all that it may learn from.
    weights: Mapping[str, Path]
    # The arms whose prompts quote the data.
    quoting: Collection[str]

    @classmethod
    def of(cls, evaluation: Evaluation, name: str, dataset: Dataset) -> "Graded":
        project = evaluation.project
        kit, corpus = project.kit(name), project.corpus(name)
        weights = evaluation.fits.weights(kit)
        columns = input_columns(corpus) if weights else InputColumns(corpus.inputs)
        reading = reading_of(kit, dataset, columns, look=any(pack.file for pack in corpus.packs))
        return cls(kit, reading, project.models, weights, _quoting(kit, corpus))

    def bundle(self, analysis: Analysis, name: str | None, *, with_examples: bool) -> Bundle:
        name, model = _chosen(self.kit, analysis, name, "--save-arm (in Python, arm=)")
        arm = self.kit.arm(name)
        if isinstance(arm, Chain):
            route = next(a.route for a in analysis.arms if (a.name, a.model) == (name, model))
            if not (route and route.gates):
                raise InputError(f"{name} has learned no threshold yet; name another arm")
            *first, last = arm.stages
            end = self._ready(last) if last.answers_new_packs else Elsewhere(last.name)
            arm = Routed(
                arm, [*map(self._ready, first), end], analysis.info.stakes, {}, route.gates
            )
        card, reading = card_of(analysis, name, model), self.reading
        if not self.kit.arm(name).needs_fit:
            reading = replace(reading, columns=InputColumns(reading.columns.names))
        bundle = bundled(self.kit, self._ready(arm), card, reading, self.models)
        return bundle if with_examples else _unless_quoting(bundle, self.quoting)

    def _ready(self, arm: Arm) -> Arm:
        check_arm(arm)
        if not isinstance(arm, Fittable):
            return arm
        if arm.name not in self.weights:
            raise needs_its_data(arm.name)
        from harness.arms.learned.model import AutoFitted
        from harness.arms.learner import FittedArm

        return FittedArm(arm.name, AutoFitted.load(self.weights[arm.name]), arm.role)


def from_project(
    project: Project, kit: str, arm: str | None, model: str | None, *, with_examples: bool
) -> Bundle:
    """The accepted report's choice, or an arm by name."""
    job, accepted = project.kit(kit), accepted_analysis(project, kit)
    if model and not arm:
        raise InputError("name the arm that is to use this model")
    if not arm:
        if not accepted:
            raise InputError(
                f"{kit} has no accepted report; run `harness accept`, or name an --arm"
            )
        arm, model = _chosen(job, accepted, None, "--arm")
    check_arm(job.arm(arm))
    answerer = Answerer.named(project, kit, arm, model)
    model = answerer.model.name if answerer.model else ""
    card = card_of(accepted, arm, model) if accepted else Card(kit=kit, arm=arm, model=model)
    bundle = bundle_of(answerer, card)
    has_data = project.packs_path(kit).exists()
    # A promise of agreement ships the very fit that was tested, whatever became of the data.
    if has_data and card.score is not None and not card.agreement_promised:
        for floor in bundle.fits:
            _check_as_accepted(project, job, arms_of(job)[floor])
    if with_examples:
        return bundle
    return _unless_quoting(bundle, _quoting(job, project.corpus(kit) if has_data else None))


def _check_as_accepted(project: Project, kit: Kit, floor: Arm) -> None:
    """A floor is fitted on today's data, so the card and the gates may be those of another fit."""
    evaluation = Evaluation(project)
    accepted = evaluation.accepted((kit.name, "", floor.name))
    if not accepted:
        return
    cases = [Case(kit, pack, floor, None) for pack in project.corpus(kit.name).packs if pack.key]
    for row in evaluation.run_batch(cases):
        was = accepted.get(row.id)
        if was is None or changes(was, evaluation.refits.settled(row, was)):
            cause = f"{floor.name} no longer answers as it did when it was accepted"
            raise InputError(f"{cause}; run `pytest`, and then `harness accept`")


def check_arm(arm: Arm) -> None:
    if not arm.answers_new_packs:
        raise InputError(f"there is only a log of {arm.name} here, and that cannot answer new rows")


def best_to_save(kit: Kit, analysis: Analysis) -> ArmResult | None:
    """The best option that can answer a new row, and asks no model from here."""
    options = (arm for arm in analysis.figures.options if not arm.model)
    return next((arm for arm in options if kit.arm(arm.name).answers_new_packs), None)


def _chosen(kit: Kit, analysis: Analysis, name: str | None, option: str) -> tuple[str, str]:
    """The arm and its model. `name` is as the report spells it, and by default its choice.

    `option` is how the caller's user names an arm.
    """
    use, subject = analysis.decision.arm, analysis.decision.subject
    able = [arm for arm in analysis.scored if kit.arm(arm.name).answers_new_packs]
    able.sort(key=analysis.figures.rank)
    others = f"name an arm with {option}, the best first: {', '.join(a.label for a in able)}"
    if name:
        named = [arm for arm in analysis.scored if name in (arm.label, arm.name)]
        if len(named) != 1:
            raise InputError(f"{name!r} is not one arm with a score; {others}")
        [use] = named
    elif not use:
        raise InputError("no arm is recommended, since none has a score")
    elif use.paid and subject and subject.slice:
        cause = f"{use.name} is recommended on the slice {subject.slice} alone"
        raise InputError(f"{cause}, and a new row does not say if it belongs; {others}")
    if use not in able:
        cause = f"there is only a log of {use.name} here, so it cannot be saved"
        if not name:
            cause = f"{use.name} stays, and there is nothing to ship: this is only a log of it"
        raise InputError(f"{cause}. Go on asking that system itself, or {others}")
    return use.name, use.model


def _quoting(kit: Kit, corpus: Corpus | None) -> set[str]:
    found = set()
    for name, arm in arms_of(kit).items():
        prompt = "\n".join(call.parts.values()) if (call := WholeCall.of(arm)) else ""
        if EXAMPLES_HEADING in prompt or (prompt and any(t in prompt for t in _texts(corpus))):
            found.add(name)
    return found


def _texts(corpus: Corpus | None) -> Iterable[str]:
    for pack in (*corpus.packs, *corpus.examples) if corpus else ():
        cells = pack.doc.values() if isinstance(pack.doc, dict) else [pack.blind.shown]
        texts = (cell.strip() for cell in cells if isinstance(cell, str))
        yield from (text for text in texts if len(text) >= _SHORTEST_QUOTE)


def _unless_quoting(bundle: Bundle, quoting: Collection[str]) -> Bundle:
    for stage in bundle.manifest.stages:
        if stage.kind == "prompt" and stage.name in quoting:
            raise InputError(
                f"the prompt of {stage.name} quotes rows of your data, and without them it is not "
                "what was graded. Save them too (--with-examples, or with_examples=True), or grade "
                "a prompt that has none (--prompt)"
            )
    return bundle
