"""Keep apart two servers that use one model id. A reply's key does not hold the address."""

from collections.abc import Iterable, Sequence
from itertools import product

from harness.calls.cache import Reply, request_key
from harness.calls.settings import Model
from harness.core.files import digest
from harness.core.notices import Notice, warning
from harness.core.prompt import Part, Prompt
from harness.errors import InputError

_MEND = "give it another model id, or a setting of its own such as `seed = 1` or `extra_body`"


def address_digest(url: str) -> str:
    """What a reply keeps of an address, which may be private."""
    place = url.partition("?")[0].rstrip("/").removesuffix("/v1")
    return digest(place.replace("//localhost", "//127.0.0.1"), 8)


def server_of(model: Model) -> str:
    return address_digest(model.base_url or "")


def refuse_shared_replies(chosen: Sequence[Model], known: Iterable[Model]) -> None:
    """Raise if a chosen model would read the replies of one on another server.

    Another table counts even if it is not chosen: an earlier release's replies name no server.
    """
    tables = [model for model in known if model.sources.get("model") == "harness.toml"]
    prompt = Prompt(parts=(Part("pack", "", "user", fixed=False),))
    for one, other in product(chosen, [*chosen, *tables]):
        elsewhere = server_of(one) != server_of(other)
        if elsewhere and request_key(one, prompt) == request_key(other, prompt):
            raise _clash(one.name, other)


def refuse_another_servers(reply: Reply, model: Model) -> None:
    """Raise if another model bought this reply elsewhere. A model may be renamed, or move."""
    if reply.bought_as not in ("", model.name) and reply.server != server_of(model):
        raise _clash(reply.bought_as, model)


def _clash(first: str, model: Model) -> InputError:
    return InputError(
        f"the models {first} and {model.name} have the id {model.model} on two servers, so they "
        f"would share replies. To ask {model.name} for its own, {_MEND}"
    )


def moved_notice(name: str) -> Notice:
    text = f"Stored replies of {name} came from another address. If this is another model, {_MEND}."
    return warning("server_moved", text, model=name)
