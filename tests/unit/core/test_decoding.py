import tracemalloc

import pytest

from harness import InputError
from harness.core.decoding import LIMIT, decode, read_lines, read_text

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
        assert decode(TEXT.replace("\n", ending).encode(encoding)) == TEXT
    assert decode(f"{TEXT * 9}\x1a".encode(encoding)) == TEXT * 9


@pytest.mark.parametrize(
    "text",
    [
        *("é", "BMW,é", "+AGE- ~{ok~}", '<meta charset="windows-1251">é', "plain" * 99 + "\x1a"),
        *("page\n" * 99 + "\f", "x" * 300_000 + "é"),
    ],
    ids=range(7),
)
def test_valid_utf_8_is_read_as_utf_8_with_no_notice(text):
    notices = []
    assert decode(text.encode(), notices=notices) == decode(text.encode(), "utf-8")
    assert notices == []


def test_a_file_is_read_whole_at_any_size(tmp_path):
    for size in (2**15 - 1, 2**15, 2**15 + 1, 2**16):
        (tmp_path / "a.txt").write_text(text := "a" * (size - 2) + "é", "utf-8")
        assert read_text(tmp_path / "a.txt") == text


def test_files_of_one_encoding_share_a_notice():
    notices = []
    for _ in range(5):
        decode(TEXT.encode("cp1252"), None, notices)
    assert [(n.code, n.args) for n in notices] == [("encoding-guessed", {"encoding": "cp1252"})]


@pytest.mark.parametrize("line", [b"a\x1b[0m\n", b"a\0\0\n"])
def test_text_that_looks_binary_needs_its_encoding(line):
    with pytest.raises(InputError, match="`encoding`"):
        decode(line * 9)
    assert decode(line * 9, "utf-8") == "a\n" * 9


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
        (b"{\\rtf1 a}", "rich text"),
        pytest.param(b"x" * (LIMIT + 1), "too large", id="large"),
    ],
)
def test_bad_files_are_named(tmp_path, data, cause):
    path = tmp_path / "pack.txt"
    path.write_bytes(data)
    with pytest.raises(InputError, match=cause) as caught:
        read_text(path)
    assert caught.value.file == path


def test_paths_that_are_not_files(tmp_path):
    (tmp_path / "a").write_text("x" * LIMIT)
    assert read_text(tmp_path / "a") == "x" * LIMIT
    for name, cause in [
        ("gone", "no such file"),
        (".", "folder"),
        ("a/b", "cannot be read|no such"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_text(tmp_path / name)


def test_a_large_table_s_last_accent_counts_though_the_file_is_never_held_whole(tmp_path):
    file, line = tmp_path / "large.csv", "plain " * 10_000 + "\n"
    file.write_bytes((line * 500 + TEXT).encode("cp1252"))
    decode(TEXT.encode("cp1252"))  # chardet loads its tables.
    tracemalloc.start()
    try:
        rest = "".join(one for one in read_lines(file) if one != line)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert rest == TEXT
    assert peak < file.stat().st_size / 2
