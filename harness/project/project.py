"""One object for everything that is read from a project's folder. Each part is read once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.calls.cache import ReplyCache
from harness.calls.config import mistake
from harness.calls.settings import Models, load_models
from harness.core.arms import Arm
from harness.core.files import write_atomic
from harness.core.grading import Grading
from harness.core.kit import Kit
from harness.core.pack import KeyedPack
from harness.core.probes import Trial
from harness.core.stakes import Stakes, StakesError
from harness.data.columns import TEXT
from harness.data.corpus import Corpus, load_corpus
from harness.data.dataset import OPTIONS, Dataset
from harness.data.key_files import key_files
from harness.data.label_overlay import laid_over
from harness.data.labels import LabelFiles
from harness.data.leaks import leak_warnings
from harness.errors import InputError, OptionError
from harness.project.loading import OWN_ARMS, import_kit, own_arms, shipped_kits
from harness.project.settings import FILE, KitTable, read_settings, read_toml
from harness.project.stakes import check_stakes
from harness.records import migrations
from harness.records.baseline import known_models
from harness.values.names import unknown_name

# For what must stay out of git: replies about a user's own packs, and trained floors.
OWN = ".harness"
LABELS = "labels"


class Project:
    def __init__(self, root: Path, table: dict[str, Any] | None = None) -> None:
        """`table` stands in for the folder's harness.toml."""
        self.root = root
        self.file = root / FILE
        self._table = read_toml(self.file) if table is None else table
        self.settings = read_settings(self.file, self._table)
        self.grading = Grading(**dict(self.settings.grading or {}))
        self.cache = ReplyCache(root / "snapshots" / "replies")
        self.own_cache = ReplyCache(root / OWN / "replies")
        self._tables = dict(self.settings.kits)
        self._stakes: dict[str, Stakes] = {}
        self._kits: dict[str, Kit] = {}
        # The kits whose packs came from a caller, and not from the project's files.
        self.given_corpora: set[str] = set()
        self._corpora: dict[str, Corpus] = {}
        self._trials: dict[str, tuple[Trial, ...]] = {}
        self._planted: dict[str, tuple[KeyedPack, ...]] = {}

    @classmethod
    def find(cls, start: Path | None = None) -> "Project":
        """The nearest folder with a harness.toml. Without one, only the shipped kits are known."""
        start = start or Path.cwd()
        return cls(next((d for d in (start, *start.parents) if (d / FILE).is_file()), start))

    @classmethod
    def existing(cls) -> "Project":
        """As `find`, for a command that is of no use outside a project."""
        if not (project := cls.find()).file.is_file():
            raise InputError(f"there is no {FILE} here or above; run `harness init DIR`")
        return project

    @cached_property
    def models(self) -> Models:
        accepted = [(m.name, m.id) for kit in self.kit_names for m in known_models(self.root, kit)]
        caches = self.cache, self.own_cache
        presets = migrations.presets(accepted, caches, self.model_tables)
        return load_models(self.root, self._table, presets=presets)

    @property
    def kit_names(self) -> list[str]:
        return sorted(self.settings.kits)

    @cached_property
    def _own_arms(self) -> Mapping[str, Sequence[Arm]]:
        arms = own_arms(self.root)
        if unknown := arms.keys() - self.settings.kits.keys():
            cause = f"{OWN_ARMS} names {min(unknown)!r}, which is not a kit in {FILE}"
            raise InputError(cause, file=self.root / "conftest.py")
        return arms

    def own_folder(self) -> Path:
        """The folder for what stays out of git. Asking for it writes its own .gitignore."""
        if not (ignore := self.root / OWN / ".gitignore").is_file():
            write_atomic(ignore, "*\n")
        return ignore.parent

    def use(
        self,
        kit: Kit,
        corpus: Corpus | None,
        stakes: Stakes | None,
        margin: float | None,
        volume: float | None = None,
    ) -> None:
        """Take a kit from a caller, in place of any that has its name. None keeps the settings'."""
        table = self._tables.get(kit.name) or KitTable(module="")
        given = {"margin": margin, "volume": volume}
        self._tables[kit.name] = table.model_copy(
            update={name: value for name, value in given.items() if value is not None}
        )
        self._kits[kit.name] = kit
        if corpus:
            self._corpora[kit.name] = corpus
            self.given_corpora.add(kit.name)
        if stakes:
            self._stakes[kit.name] = stakes

    def at_stakes(self, name: str, stakes: Stakes) -> "Project":
        """This project as it would be with other stakes for one kit. Nothing of it is shipped."""
        other = Project(self.root, self._table)
        other.use(self.kit(name), self.corpus(name), stakes, None)
        other.stakes(name)  # A field or a label that the kit lacks is refused now.
        return other

    def set_current(self, name: str, arm: str | None) -> None:
        """Say which arm runs today. None keeps the settings'."""
        if arm is not None:
            self._tables[name] = self.table(name).model_copy(update={"current": arm})

    def current(self, name: str) -> str:
        """The arm that runs today: as stated, or else the incumbent, or else a lone paid log."""
        stated = self.table(name).current
        arms = [arm for arm in self.kit(name).arms if arm.role in ("rival", "incumbent")]
        if stated is None:
            incumbents = [arm for arm in arms if arm.role == "incumbent"]
            logs = [arm for arm in arms if arm.paid and not arm.answers_new_packs]
            found = [arm for arm in incumbents if arm.paid] or incumbents or logs
            return found[0].name if len(found) == 1 else ""
        # An arm that runs with several models is named as reports name it: "reader (openai)".
        names = [*(arm.name for arm in arms), "none"]
        if stated.partition(" (")[0] not in names:
            raise InputError(f"current: {unknown_name(stated, names, 'arm')}")
        return "" if stated == "none" else stated

    def define_models(self, tables: Mapping[str, Mapping[str, Any]]) -> None:
        """Add models, as `[models.NAME]` would. Call this before `models` is read."""
        added = {name: dict(table) for name, table in tables.items()}
        self._table = self._table | {"models": {**self.model_tables, **added}}

    @property
    def model_tables(self) -> Mapping[str, Mapping[str, Any]]:
        tables: Mapping[str, Mapping[str, Any]] = self._table.get("models", {})
        return tables

    def stakes(self, name: str) -> Stakes | None:
        if name not in self._stakes and (table := self.table(name).stakes):
            try:
                self._stakes[name] = Stakes(**dict(table))
            except StakesError as error:
                raise mistake(self.file, ["kits", name, "stakes"], error.problem) from None
        if stakes := self._stakes.get(name):
            check_stakes(self.kit(name), stakes)
        return stakes

    def table(self, name: str) -> KitTable:
        if name in self._tables:
            return self._tables[name]
        if name in (shipped := shipped_kits()):
            return KitTable(module=shipped[name])
        known = ", ".join(sorted({*self.settings.kits, *shipped}))
        raise InputError(f"no kit is named {name!r}; the kits are {known}")

    def kit(self, name: str) -> Kit:
        if name not in self._kits:
            table = self.table(name)
            kit = import_kit(self.root, name, table.module)
            if added := self._own_arms.get(name):
                kit = replace(kit, arms=(*kit.arms, *added))
            if table.measures:
                try:
                    kit = replace(kit, measures=table.measures)
                except InputError as error:
                    raise mistake(self.file, ["kits", name, "measures"], error.cause) from None
            paid = {arm.name for arm in kit.arms if arm.paid}
            if unknown := table.repeat.keys() - paid:
                cause = f"{min(unknown)} is not a paid arm of this kit"
                raise mistake(self.file, ["kits", name, "repeat"], cause)
            self._kits[name] = kit
        return self._kits[name]

    def packs_path(self, name: str) -> Path:
        return self.root / (self.table(name).packs or f"corpora/{name}")

    def key_path(self, name: str) -> Path | None:
        return self.named_key(name) or next(iter(key_files(self.packs_path(name))), None)

    def named_key(self, name: str) -> Path | None:
        return self.root / key if (key := self.table(name).key) else None

    def label_files(self, name: str) -> LabelFiles:
        return LabelFiles(self.root / LABELS / name)

    def read_corpus(self, name: str, dataset: Any, key: Path | None, train: Any) -> Corpus:
        """The kit's own packs as they are run: with the board's labels, less those left out."""
        kit = self.kit(name)
        corpus = load_corpus(kit, dataset, key=key, train=train, hidden=kit.hidden_columns)
        labelled = laid_over(kit, corpus, self.label_files(name))
        notices = (*leak_warnings(kit, labelled), *labelled.notices)
        return replace(labelled, notices=notices).without(self.table(name).leave_out)

    def train_path(self, name: str) -> Path | None:
        return self.root / train if (train := self.table(name).train) else None

    def dataset(self, name: str) -> Dataset:
        table = self.table(name)
        try:
            file = migrations.file_column(table.file, table.inputs)
            return Dataset(
                self.packs_path(name), file=file, **{n: getattr(table, n) for n in OPTIONS}
            )
        except OptionError as error:
            raise mistake(self.file, ["kits", name, error.option], error.problem) from None

    def corpus(self, name: str) -> Corpus:
        if name not in self._corpora:
            kit, packs = self.kit(name), self.packs_path(name)
            if not packs.exists():
                mend = f"run `harness generate {name}`" if kit.generator else "put the packs there"
                raise InputError(f"not found; {mend}, or set `packs` in {FILE}", file=packs)
            files = self.dataset(name), self.named_key(name), self.train_path(name)
            self._corpora[name] = self.read_corpus(name, *files)
        return self._corpora[name]

    def trials(self, name: str) -> tuple[Trial, ...]:
        if name not in self._trials:
            probes = self.kit(name).probes
            keyed = [pack for pack in self.corpus(name).packs if pack.key]
            self._trials[name] = tuple(probes(keyed)) if probes and keyed else ()
        return self._trials[name]

    def probe_packs(self, name: str) -> tuple[KeyedPack, ...]:
        """Each trial's text as a pack, beside the clean pack's key."""
        if name not in self._planted:
            kit, clean = self.kit(name), {pack.id: pack for pack in self.corpus(name).packs}
            self._planted[name] = tuple(
                _planted(kit, clean[t.pack_id], t) for t in self.trials(name)
            )
        return self._planted[name]

    def packs_and_probes(self, name: str) -> tuple[KeyedPack, ...]:
        return (*self.corpus(name).packs, *self.probe_packs(name))


def _planted(kit: Kit, clean: KeyedPack, trial: Trial) -> KeyedPack:
    # With no parser, a table's row is the doc, and it keeps its other cells.
    doc = clean.doc
    if kit.parse is None and isinstance(doc, Mapping):
        whole = (name for name, cell in doc.items() if name != "id" and cell == clean.text)
        if column := TEXT if TEXT in doc else next(whole, None):
            doc = {**doc, column: trial.text}
    planted = kit.read(clean.id, trial.text, clean.key, doc=doc, probe=trial.wording.name)
    return replace(planted, cluster=clean.cluster)
