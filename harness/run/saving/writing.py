"""Write a saved folder, whole or not at all."""

from dataclasses import replace
from pathlib import Path

from harness.core.files import write_atomic
from harness.core.folders import check_replaceable, drafting
from harness.errors import InputError
from harness.run.saving.bundle import Bundle
from harness.run.saving.card_page import card_page
from harness.run.saving.manifest import (
    CARD,
    ENCODER,
    MANIFEST,
    WEIGHTS,
    Manifest,
    read_manifest,
    write_manifest,
)
from harness.words import first_few


def check_target(folder: Path) -> None:
    """Refuse a place where saving would fail, or lose a file. Call it before any work."""
    if folder.exists() and not folder.is_dir():
        raise InputError("this is a file; save to a new or empty folder", file=folder)
    check_replaceable(folder, "saving")
    found = {path.name for path in folder.glob("*")} - {".DS_Store"}
    if found and MANIFEST not in found:
        raise InputError("this is no saved folder; save to a new or empty one", file=folder)
    if others := sorted(found - {MANIFEST, CARD, WEIGHTS, ENCODER}) or _added_files(folder):
        cause = f"saving again would delete {first_few(others, 3)}; move that, or save elsewhere"
        raise InputError(cause, file=folder)


def _added_files(folder: Path) -> list[str]:
    """Those that the user put among the weights, or with the encoder."""
    try:
        saved = read_manifest(folder).files
    except InputError:
        return []  # There is none, or it is damaged, and saving again is how that is mended.
    paths = [*folder.glob(f"{WEIGHTS}/**/*"), *folder.glob(f"{ENCODER}/**/*")]
    files = [path for path in paths if path.is_file() and path.name != ".DS_Store"]
    return sorted({path.relative_to(folder).as_posix() for path in files} - saved.keys())


def write_folder(bundle: Bundle, folder: Path, *, with_encoder: bool = False) -> Manifest:
    check_target(folder)
    with drafting(folder, lambda: check_target(folder)) as draft:
        manifest = _write_weights(bundle, draft, with_encoder) if bundle.fits else bundle.manifest
        manifest = write_manifest(manifest, draft)
        write_atomic(draft / CARD, card_page(manifest))
    return manifest


def _write_weights(bundle: Bundle, draft: Path, with_encoder: bool) -> Manifest:
    from harness.arms.encoders.encoder import encoders_in, with_encoder_at

    manifest = bundle.manifest
    if len(encoders := encoders_in(list(bundle.fits.values()))) > 1:
        raise InputError("its floors use different encoders, and a saved folder has room for one")
    for encoder in encoders:
        # A path means nothing on another machine, so an encoder that has one goes inside.
        name = "" if Path(encoder.name).is_absolute() else encoder.name
        manifest = replace(manifest, encoder=name, encoder_digest=encoder.digest)
        if with_encoder or not name:
            encoder.runtime().copy_to(draft / ENCODER)
    (draft / WEIGHTS).mkdir()
    for stage in manifest.stages:
        if fit := bundle.fits.get(stage.name):
            with_encoder_at(fit, manifest.encoder).save(draft / stage.weights)
    return manifest
