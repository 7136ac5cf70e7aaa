"""Give a new project what an evaluation has paid for and learned."""

import shutil
from collections.abc import Sequence

from harness.project import Project
from harness.run import looks
from harness.run.cases import Case
from harness.run.evaluation import Evaluation


def copy_to(evaluation: Evaluation, project: Project, cases: Sequence[Case]) -> None:
    store = evaluation.store
    for case in (case for case in cases if case.arm.needs_model):
        for request in store.fetch(case, case.arm).requests:
            if (reply := store.get(request)) and not project.cache.get(reply.model, reply.key):
                project.cache.put(reply)
    own = evaluation.project.own_folder()
    for case in {case.group: case for case in cases if case.arm.needs_fit}.values():
        for file in evaluation.fits.of(case.kit, case.arm, case.model).files:
            copy = project.own_folder() / file.relative_to(own)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    for kit in {case.kit.name for case in cases}:
        packs = evaluation.project.corpus(kit).packs
        if plan := looks.read(store.caches[0], kit, packs):
            looks.write(project.cache, kit, packs, plan)
