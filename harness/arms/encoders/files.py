"""The files of an ONNX encoder: in a user's folder, or downloaded once and held to a digest."""

import os
from hashlib import file_digest
from pathlib import Path

from harness.errors import NoEncoder

DEFAULT = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# The float weights: with the int8 ones, a text's vector depends on the others in its batch.
TOKENIZER, WEIGHTS = "tokenizer.json", "onnx/model.onnx"
SHA256 = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    WEIGHTS: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
}


def refuse_telemetry() -> None:
    """Each library reads this as it is imported, and would otherwise call its makers."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def default_folder() -> Path:
    """The default encoder in the hub's cache. Once it is there, no socket opens."""
    refuse_telemetry()
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    for name, expected in SHA256.items():
        found = try_to_load_from_cache(DEFAULT, name, revision=REVISION)
        try:
            if not isinstance(found, str):
                found = hf_hub_download(DEFAULT, name, revision=REVISION)
        except Exception as error:  # The hub lets the errors of its HTTP clients through.
            raise NoEncoder.because(DEFAULT, f"its download failed ({error})") from error
        if _sha256(path := Path(found)) != expected:
            path.resolve().unlink()
            path.unlink(missing_ok=True)
            cause = f"{name} had the wrong digest, so the next run will download it again"
            raise NoEncoder.because(DEFAULT, cause)
    return path.parents[1]


def digests_in(folder: Path) -> dict[str, str]:
    return {name: _sha256(folder / name) for name in (TOKENIZER, WEIGHTS)}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
