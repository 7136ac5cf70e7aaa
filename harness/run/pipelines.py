"""What pruning must know of pipelines, whose calls are known only once they run."""

from collections.abc import Collection, Iterator, Sequence

from harness.calls.cache import read_file
from harness.calls.stored import OWN_PIPELINES, call_names
from harness.project import Project
from harness.run.replay import Replies, Request


def unanswered(project: Project, planned: Sequence[Request]) -> int:
    """How many of the planned runs of pipelines have no stored answer."""
    stored = Replies([project.cache])
    return len({r.key for r in planned if r.model_id == OWN_PIPELINES and not stored.get(r)})


def keys_of_pipelines(project: Project, used: Collection[str], unfinished: bool) -> Iterator[str]:
    """The replies behind the answers in use. While a case has no answer, it may need any."""
    for key, path in project.cache.files():
        is_answer = OWN_PIPELINES in path.relative_to(project.cache.root).parts
        if is_answer and (unfinished or key in used) and (found := read_file(path)):
            yield from (key, *(inner for _, inner in call_names(found[0])))
        elif unfinished and b'\n  "sent": ' in path.read_bytes():
            yield key
