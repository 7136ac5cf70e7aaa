"""Arms that must prepare themselves, each fitted once for a run."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.arms.chain import AWAITS_LABELS, Cascade, Chain, Elsewhere, Routed
from harness.calls.settings import Model
from harness.core.arms import Arm
from harness.core.copies import exit_as_error, own_copy
from harness.core.files import copy_file, digest, safe_name, write_atomic
from harness.core.kit import Kit
from harness.core.notices import Notice
from harness.core.pack import KeyedPack
from harness.core.progress import step
from harness.core.routing import Gate, Routing
from harness.core.training import Fit, Fittable, Training
from harness.errors import InputError, NoEncoder
from harness.project import Project
from harness.records import baseline
from harness.records.header import dump_info
from harness.records.runs import KitRun
from harness.run.cases import Case, Group
from harness.run.input_columns import save_input_columns
from harness.run.stages import signal, stage_model
from harness.run.teachers import logs_of, teaching_cases
from harness.stats.routing import HeldOut


class Fits:
    def __init__(self, project: Project, graded: Callable[[Sequence[Case]], KitRun]) -> None:
        """`graded` gives the rows of some cases, from which a chain's table is made."""
        self._project, self._graded = project, graded
        self._fits: dict[Group, Fit | Exception] = {}
        self._runs: dict[Group, KitRun] = {}
        self._logs: dict[str, dict[str, list[KeyedPack]]] = {}
        self._trainings: dict[str, Training] = {}
        # The models whose stored replies teach, where they are not those that the kit lists.
        self.teachers: Sequence[str] = ()

    def of(self, kit: Kit, arm: Arm, model: Model | None = None) -> Arm:
        """The arm that answers the kit's own packs."""
        return self.fit(kit, arm, model).arm if arm.needs_fit else arm

    def fit(self, kit: Kit, arm: Arm, model: Model | None = None) -> Fit:
        """That arm, with what it learned. A fit that raised is not tried again."""
        group = _group(kit, arm, model)
        if group not in self._fits:
            try:
                self._fits[group] = self._make(kit, arm, model)
            except Exception as error:
                self._fits[group] = error
        if isinstance(fit := self._fits[group], Exception):
            raise fit
        return fit

    @property
    def lack_encoder(self) -> bool:
        return any(isinstance(fit, NoEncoder) for fit in self._fits.values())

    def failed(self, kit: str) -> set[str]:
        """The arms whose fit raised."""
        raised = (group for group, fit in self._fits.items() if isinstance(fit, Exception))
        return {arm for name, _, arm in raised if name == kit}

    def labels_awaited(self, group: Group) -> int:
        """How many disagreements must be labelled before this chain answers anything."""
        notices = fit.notices if isinstance(fit := self._fits.get(group), Fit) else ()
        return sum(int(said.args["packs"]) for said in notices if said.code == AWAITS_LABELS)

    def shipped(self, kit: Kit, arm: Arm, model: Model | None = None) -> Arm:
        """The arm that answers new packs. With the kit's data gone, it is the one last fitted."""
        if not arm.answers_new_packs:
            cause = f"{arm.name} is a record of answers made elsewhere, and cannot make more"
            raise InputError(f"{cause}; use that system itself, or name another arm")
        if isinstance(arm, Chain):
            return self._shipped_chain(kit, arm, model)
        if not isinstance(arm, Fittable):
            return arm
        if self._data_is_gone(kit) and (restored := self._restored(kit, arm)):
            return restored
        # Else a row whose label cannot be read, such as a new class, would pass for unlabelled.
        corpus = self._project.corpus(kit.name)
        if corpus.packs and corpus.errors:
            raise corpus.errors[0]
        try:
            training = self._training(kit, arm)
        except InputError:  # The log that taught it is gone.
            if restored := self._restored(kit, arm):
                return restored
            raise
        with exit_as_error(), step(f"Fitting {arm.name}"):
            fit = arm.ship(training)
        _mark_latest(self._project, kit, fit)
        return fit.arm

    def weights(self, kit: Kit) -> dict[str, Path]:
        """By arm, the file of each fit so far that could be shipped."""
        fits = {arm: fit for (name, _, arm), fit in self._fits.items() if name == kit.name}
        return {arm: f.weights for arm, f in fits.items() if isinstance(f, Fit) and f.weights}

    def copy_to(self, project: Project, kit: Kit, arm: Arm, model: Model | None = None) -> None:
        """Give another project the files of an arm's fit."""
        fit = self.fit(kit, arm, model)
        for file in filter(Path.exists, fit.files):
            copy_file(file, _store(project) / file.name)
        _mark_latest(project, kit, fit)

    def take_over(self, other: "Fits", kit: str, arms: Collection[str]) -> None:
        """Use another's fits of these arms, and the rows that its chains learned from."""
        groups = [group for group in [*other._fits, *other._runs] if group[0] == kit]
        groups = [group for group in groups if group[2] in arms]
        self._fits |= {group: other._fits[group] for group in groups if group in other._fits}
        self._runs |= {group: other._runs[group] for group in groups if group in other._runs}

    def forget_replies(self) -> None:
        """After buying, a chain or a floor has more to learn from."""
        self._runs.clear()
        taught = {kit for kit in self._logs if teaching_cases(self._project, kit, self.teachers)}
        self._logs.clear()
        self._trainings.clear()
        self._fits = {
            group: fit
            for group, fit in self._fits.items()
            if not (isinstance(fit, Exception) or fit.routing or group[0] in taught)
        }

    def _make(self, kit: Kit, arm: Arm, model: Model | None) -> Fit:
        if isinstance(arm, Chain):
            notices: tuple[Notice, ...] = ()
            if isinstance(arm, Cascade) and (target := self._project.corpus(kit.name).agreement):
                routing = self._certified(kit, arm.first, target)
            else:
                routing, notices = arm.learn(self._held_out(kit, arm, model))
            routed = Routed(arm, arm.stages, self._project.stakes(kit.name), routing.by_pack)
            fit = Fit(routed, about=arm.about, notices=notices, routing=routing)
            return self._with_basis(kit, arm, model, fit)
        if not isinstance(arm, Fittable):
            return Fit(arm, about=arm.about)
        with exit_as_error(), step(f"Preparing {arm.name}"):
            fit = arm.prepare(self._shared_training(kit, arm))
        _mark_latest(self._project, kit, fit)
        return fit

    def _with_basis(self, kit: Kit, chain: Chain, model: Model | None, fit: Fit) -> Fit:
        """A chain on a trained arm stands on that arm's basis, and on the other stages' rows."""
        corpus, learners = self._project.corpus(kit.name), []
        data: list[object] = [[pack.digest for pack in corpus.packs]]
        for stage in chain.stages:
            group = _group(kit, stage, stage_model(stage, model, self._project.models))
            if isinstance(own := self._fits.get(group), Fit) and own.learner:
                learners.append(own.learner)
                data.append(own.examples)
            elif run := self._runs.get(group):
                data.append([(r.answer, r.confidence, r.calls) for r in run.rows])
        if not learners:
            return fit
        stages = [stage.name for stage in chain.stages]
        # A whole number is the same stake as its float.
        stakes = json.loads(json.dumps(dump_info(self._project.stakes(kit.name))), parse_int=float)
        terms = [learners, stages, stakes, corpus.agreement]
        return replace(fit, examples=digest(data), learner=digest(terms))

    def _shared_training(self, kit: Kit, arm: Fittable) -> Training:
        """The automatic floors have one between them. A user's code might change what it gets."""
        if not arm.learns_from_logs:
            return self._training(kit, arm)
        if kit.name not in self._trainings:
            self._trainings[kit.name] = self._training(kit, arm)
        return self._trainings[kit.name]

    def _training(self, kit: Kit, arm: Fittable) -> Training:
        corpus = self._project.corpus(kit.name)
        if kit.name not in self._project.given_corpora:
            save_input_columns(self._project, kit.name)
        return Training(
            kit=kit,
            packs=[*map(_own, corpus.to_learn_from())],
            train=[*map(_own, corpus.examples)],
            logs=self._logged(kit) if arm.learns_from_logs else {},
            stakes=self._project.stakes(kit.name),
            id_column=corpus.id_column,
            separator=corpus.separator,
            root=self._project.root,
            store=_store(self._project),
            keys_are_logged=bool(corpus.agreement),
        )

    def _logged(self, kit: Kit) -> dict[str, list[KeyedPack]]:
        if kit.name not in self._logs:
            cases = teaching_cases(self._project, kit.name, self.teachers)
            for arm in {case.group: case.arm for case in cases}.values():
                self.of(kit, arm)  # A log that cannot be read must not pass for an empty one.
            self._logs[kit.name] = logs_of(cases, self._graded(cases).rows) if cases else {}
        return self._logs[kit.name]

    def _held_out(self, kit: Kit, arm: Chain, model: Model | None) -> HeldOut | None:
        from harness.analysis.handover import held_out

        corpus = self._project.corpus(kit.name)
        packs = [pack for pack in corpus.packs if pack.key or corpus.sampled is not None]
        if not packs:
            return None
        runs = []
        for stage in arm.stages:
            asked = stage_model(stage, model, self._project.models)
            self.of(kit, stage, asked)  # A stage that cannot be fitted is the chain's error too.
            runs.append(self._run(kit, packs, stage, asked))
        models = tuple({model for run in runs for model in run.info.models})
        info = replace(runs[0].info, models=models, stakes=self._project.stakes(kit.name))
        every = KitRun(info, tuple(row for run in runs for row in run.rows))
        names = [stage.name for stage in arm.stages]
        return held_out(every, names, partial(signal, kit, info.stakes))

    def _certified(self, kit: Kit, floor: Arm, target: float) -> Routing:
        """With no labels there is one threshold, for the rows set aside and for new ones."""
        from harness.analysis.agreement import certify_rows

        packs = self._project.corpus(kit.name).packs
        cut = certify_rows(self._run(kit, packs, floor, None).rows, target).chosen
        gates = (Gate(cut.threshold),)
        by_pack = {pack.id: gates for pack in packs}
        return Routing(floor.name, by_pack, gates, round(1 - cut.kept / len(packs), 4))

    def _as_tested(self, kit: Kit, floor: Arm) -> Arm | None:
        """The very fit that an accepted promise of agreement is about. None if there is none."""
        info = baseline.load_header(self._project.root, kit.name)
        if not (info and info.handover and isinstance(floor, Fittable)):
            return None
        weights = _store(self._project) / info.handover.fit
        if weights.is_file() and (
            kept := floor.restore(kit, self._project.stakes(kit.name), weights)
        ):
            return kept
        if self.fit(kit, floor).stored_as != info.handover.fit:
            cause = (
                f"{floor.name} is no longer the fit that was tested: its log or code has changed"
            )
            raise InputError(f"{cause}; run `pytest`, and then `harness accept`")
        return self.shipped(kit, floor)

    def _run(self, kit: Kit, packs: Sequence[KeyedPack], arm: Arm, model: Model | None) -> KitRun:
        if (group := _group(kit, arm, model)) not in self._runs:
            self._runs[group] = self._graded([Case(kit, pack, arm, model) for pack in packs])
        return self._runs[group]

    def _shipped_chain(self, kit: Kit, chain: Chain, model: Model | None) -> Routed:
        """With the gates that were accepted, and the stakes that they were learned at."""
        _, name, _ = _group(kit, chain, model)
        info = baseline.load_header(self._project.root, kit.name)
        routes = [r for a in (info.arms if info else ()) if a.name == chain.name for r in a.routes]
        wanted = name, tuple(stage.name for stage in chain.stages)
        route = next((route for route in routes if (route.model, route.stages) == wanted), None)
        if not (info and route):
            mend = "buy its replies on the labelled packs, and run `harness accept`"
            raise InputError(f"no threshold of {chain.name} has been accepted; {mend}")
        stages: list[Arm] = []
        for stage in chain.stages:
            if stage is chain.stages[-1] and not stage.answers_new_packs:
                stages.append(Elsewhere(stage.name))
            else:
                asked = stage_model(stage, model, self._project.models)
                stages.append(self._as_tested(kit, stage) or self.shipped(kit, stage, asked))
        return Routed(chain, stages, info.stakes, {}, route.gates)

    def _data_is_gone(self, kit: Kit) -> bool:
        paths = self._project.packs_path(kit.name), self._project.train_path(kit.name)
        return any(path and not path.exists() for path in paths)

    def _restored(self, kit: Kit, arm: Fittable) -> Arm | None:
        pointer = _pointer(self._project, kit, arm)
        if not pointer.is_file():
            return None
        weights = _store(self._project) / pointer.read_text("utf-8")
        return arm.restore(kit, self._project.stakes(kit.name), weights)


def _store(project: Project) -> Path:
    return project.own_folder() / "fits"


def _pointer(project: Project, kit: Kit, arm: Arm) -> Path:
    """The file that names an arm's latest weights, whose own name takes the data to work out."""
    return _store(project) / safe_name(kit.name) / f"{safe_name(arm.name)}.latest"


def _mark_latest(project: Project, kit: Kit, fit: Fit) -> None:
    # A fit on a caller's data must not be shipped in place of the project's own.
    if fit.weights is None or kit.name in project.given_corpora:
        return
    pointer = _pointer(project, kit, fit.arm)
    if not pointer.is_file() or pointer.read_text("utf-8") != fit.weights.name:
        write_atomic(pointer, fit.weights.name)


def _own(pack: KeyedPack) -> KeyedPack:
    blind = own_copy(pack.blind)
    return pack if blind is pack.blind else replace(pack, blind=blind)


def _group(kit: Kit, arm: Arm, model: Model | None) -> Group:
    return kit.name, model.name if model and arm.needs_model else "", arm.name
