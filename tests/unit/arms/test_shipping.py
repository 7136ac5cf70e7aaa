"""A stored fit ships without the data that it was learned from."""

import json
import shutil
from dataclasses import replace

import pytest

from harness import InputError, Trained
from harness.project import Project
from harness.run.fitting import Fits
from support.learning import Queue, kit_for, rows, ticket

KIT = kit_for({"queue": Queue})
NEW = [one.blind for one in rows(ticket, 10, seed=1)]


@pytest.fixture
def fits(tmp_path):
    (tmp_path / "harness.toml").write_text("")
    (tmp_path / "corpora/job").mkdir(parents=True)
    lines = [json.dumps({"id": one.id, "text": one.text, **one.key}) for one in rows(ticket, 30)]
    (tmp_path / "corpora/job/packs.jsonl").write_text("\n".join(lines))

    def make(kit=KIT, corpus=None):
        project = Project(tmp_path)
        project.use(kit, corpus, None, None)
        return Fits(project, None), project

    return make


def test_it_is_the_fit_on_the_project_s_own_data(fits, tmp_path):
    (own, project), arm = fits(), KIT.arm("learned")
    graded = own.of(KIT, arm).run_batch(NEW, [()] * 10)
    corpus = project.corpus("job")
    fits(corpus=replace(corpus, packs=corpus.packs[:3]))[0].of(KIT, arm)
    shutil.rmtree(tmp_path / "corpora")
    assert fits()[0].shipped(KIT, arm).run_batch(NEW, [()] * 10) == graded


def test_another_answer_type_or_a_user_s_function_needs_the_data(fits, tmp_path):
    own = Trained("own", lambda packs: lambda pack: {})
    for arm in (own, KIT.arm("learned")):
        fits()[0].shipped(KIT, arm)
    shutil.rmtree(tmp_path / "corpora")
    other = kit_for({"queue": Queue, "urgent": bool})
    for kit, arm in ((KIT, own), (other, other.arm("learned"))):
        with pytest.raises(InputError, match="corpora"):
            fits(kit)[0].shipped(kit, arm)
