"""The README of a saved folder: what it is, what was measured, and how to run it."""

from collections.abc import Iterator

from harness.project.loading import shipped_kits
from harness.run.saving.card import Card
from harness.run.saving.manifest import Manifest, Stage
from harness.run.saving.models import variables_of
from harness.words import dollars, plural


def card_page(manifest: Manifest) -> str:
    card, kit = manifest.card, manifest.kit
    stages = [f"{n}. {_stage(manifest, stage)}" for n, stage in enumerate(manifest.stages, 1)]
    blocks = [
        f"# {kit.name}: {card.arm}",
        kit.about,
        f"It reads {', '.join(manifest.reading.columns.names) or 'a text or a document'}.",
        "\n".join(stages),
        "## Measured",
        "\n".join(f"- {line}" for line in _measured(card)),
        "## To run it",
        "With pytest-floors installed, where DIR is this folder:",
        f"    {answer_command(manifest, 'DIR')}",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def answer_command(manifest: Manifest, folder: str) -> str:
    words = ["harness answer", folder, "NEW.csv"]
    if (module := manifest.kit.module) and module not in shipped_kits().values():
        words.append(f"--import {module}")
    # It is the one cap that also holds where a call's price is unknown.
    if any(stage.paid for stage in manifest.stages):
        words.append("--run-paid --max-calls 1000")
    return " ".join(words)


def _stage(manifest: Manifest, stage: Stage) -> str:
    said = {
        "weights": "learned weights",
        "prompt": "a prompt",
        "code": f"code in the module `{manifest.kit.module}`",
        "elsewhere": "not asked from here; the rows that reach it come back with `send_to`",
    }[stage.kind]
    if stage.kind == "weights" and manifest.encoder_digest:
        where = "in this folder" if manifest.has_encoder else "downloaded at first use"
        said += f", with the encoder {manifest.encoder or manifest.encoder_digest} ({where})"
    if (model := manifest.models.get(stage.model)) and model.settings:
        said += f", for {model.settings['model']} at {model.settings['base_url']}"
        if variables := variables_of(model):
            said += f", which is sent {', '.join(f'${name}' for name in variables)}"
    return f"`{stage.name}`: {said}."


def _measured(card: Card) -> Iterator[str]:
    if card.score is None:
        yield "Nothing: no accepted report has a score for this arm."
        return
    interval = " (95% interval {:.1%} to {:.1%})".format(*card.interval) if card.interval else ""
    yield f"{card.measure}: {card.score:.1%}{interval}, on {plural(card.rows, 'row')}"
    if card.labelled:
        yield f"that is an estimate, from {plural(card.labelled, 'label')}"
    yield f"verdict: {card.verdict}" if card.verdict else "it is not the recommended arm"
    if card.usd_per_row != 0:
        yield f"cost of 1,000 rows: {dollars(card.usd_per_row and 1000 * card.usd_per_row)}"
    shares = {
        "answered free: {:.1%}": card.free_share,
        "unfamiliar: {:.1%}": card.unfamiliar_share,
        "promised: at least {:.1%} of all answers stay the same": card.agreement_promised,
        "promised: at most {:.1%} of all rows get a wrong free answer": card.max_wrong,
    }
    yield from (text.format(share) for text, share in shares.items() if share is not None)
