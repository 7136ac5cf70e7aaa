"""Give a new project what an evaluation has paid for and learned."""

from collections.abc import Sequence

from harness.calls.outstanding import Outstanding
from harness.calls.stored import paid_for
from harness.project import Project
from harness.run import looks
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.purchase import pending


def copy_to(evaluation: Evaluation, project: Project, cases: Sequence[Case]) -> None:
    caches, requests = evaluation.store.caches, list(pending(cases))
    for request in requests:
        if found := paid_for(caches, request.model_id, *request.keys):
            found.copy_to(project.cache)
    for batch in Outstanding(caches).all():
        if any(request.key in batch.requests for request in requests):
            Outstanding([project.cache]).save(batch)
    for case in {case.group: case for case in cases if case.arm.needs_fit}.values():
        evaluation.fits.copy_to(project, case.kit, case.arm, case.model)
    for kit in {case.kit.name for case in cases}:
        packs = evaluation.project.corpus(kit).packs
        if plan := looks.read(caches[0], kit, packs):
            looks.write(project.cache, kit, packs, plan)
