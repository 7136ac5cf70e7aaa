import pytest

from harness import InputError
from harness.toolkit.decoding import decode, read_text

TEXT = "Café “Zoë” pays €5\n\tsecond line\n"


@pytest.mark.parametrize(
    "encoding",
    [
        *("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"),
        *("utf-32", "utf-32-le", "utf-32-be"),
    ],
)
def test_every_way_of_saving_gives_the_same_text(encoding):
    for ending in ("\n", "\r\n", "\r"):
        for tail in (b"", b"\x1a", b"\x00" * 8):
            assert decode(TEXT.replace("\n", ending).encode(encoding) + tail) == TEXT


def test_odd_spaces_and_split_accents_are_mended():
    assert decode("a\u00a0b\u200bc e\u0301".encode()) == "a bc é"
    assert decode(("я" * 200).encode()) == "я" * 200


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "binary"),
        (b"\xef\xbb\xbfab\x81", "damaged"),
        (b"%PDF-1.7", "PDF"),
        (b"x" * 101, "too large"),
    ],
)
def test_bad_files_are_named(tmp_path, data, cause):
    path = tmp_path / "pack.txt"
    path.write_bytes(data)
    with pytest.raises(InputError, match=cause) as caught:
        read_text(path, limit=100)
    assert caught.value.file == path


def test_paths_that_are_not_files(tmp_path):
    (tmp_path / "a").write_text("x" * 100)
    assert read_text(tmp_path / "a", limit=100) == "x" * 100
    for name, cause in [
        ("gone", "no such file"),
        (".", "folder"),
        ("a/b", "cannot be read|no such"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_text(tmp_path / name)
