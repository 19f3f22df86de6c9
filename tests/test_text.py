# ruff: noqa: RUF001 - Cyrillic is meant.
import json
import random

import pytest

from curator.errors import CuratorError
from curator.text import GuessedEncodingWarning, counted, decode_text, read_text, size_text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, end):
    (tmp_path / "a.txt").write_bytes(f"café{end}tea{end}".encode(encoding))
    assert read_text(tmp_path / "a.txt") == "café\ntea\n"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "café\ntea\n"),
        ("cp1252", "niño\npiñata\nchèvre\n"),
        ("cp1251", "кошка\nсобака\nлошадь\nкорова\n"),
        ("cp932", "猫\nいぬ\nうま\n"),
    ],
)
def test_another_encoding_is_read_with_a_warning(tmp_path, encoding, text):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    with pytest.warns(GuessedEncodingWarning, match=rf"a\.txt is not Unicode. It was read as {encoding}"):
        assert read_text(tmp_path / "a.txt") == text


def test_utf_8_is_never_taken_for_anything_else():
    generator = random.Random(0)
    for _ in range(300):
        text = "".join(generator.choices('ab1 .,{}"+-~§¶±ǅéñж猫🐈\n', k=generator.randrange(40)))
        decoded = decode_text(text.encode())
        assert (decoded.text, decoded.is_guess) == (text, False)
    dense = json.dumps([{"a": "é", "b": [1, 2, 3]}] * 500, ensure_ascii=False, separators=",:")
    assert decode_text(dense.encode()).text == dense


def test_any_bytes_are_some_text():
    generator = random.Random(0)
    for start in (b"", b"\xff\xfe", b"\xef\xbb\xbf", b"\xff\xfe\0\0", b"+/v8", b"\x84\x31\x95\x33"):
        for _ in range(20):
            assert decode_text(start + generator.randbytes(generator.randrange(8, 60))).exact_text


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("tail", ["", "\n", "\n\n\x1a"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        ("", "utf-8"),
        ("", "cp1251"),
        *(("\ufeff", f"utf-{form}") for form in ("8", "16-le", "16-be", "32-le")),
    ],
)
def test_added_lines_keep_the_files_own_bytes(mark, encoding, end, tail):
    def saved(text):
        return (mark + text + tail).replace("\n", end).encode(encoding)

    old = "кошка\nсобака\nлошадь"
    assert decode_text(saved(old)).with_lines("корова\nowl\n") == saved(old + "\nкорова\nowl")


def test_an_addition_that_the_encoding_lacks_is_refused():
    with pytest.raises(CuratorError, match="cp1251, which has no “猫”"):
        decode_text("кошка\nсобака\nлошадь\n".encode("cp1251")).with_lines("猫")


def test_a_missing_or_oversized_file_is_refused_by_name(tmp_path):
    with pytest.raises(CuratorError, match=r"Cannot read .*a\.txt"):
        read_text(tmp_path / "a.txt")
    (tmp_path / "a.txt").write_bytes(bytes(2000))
    with pytest.raises(CuratorError, match=r"a\.txt is larger than the limit of 1 KiB"):
        read_text(tmp_path / "a.txt", 1024)


def test_wording():
    assert [counted(1, "box"), counted(2, "box"), counted(1200, "record")] == [
        "1 box",
        "2 boxes",
        "1,200 records",
    ]
    assert [size_text(12), size_text(1536), size_text(2 << 30)] == ["12 bytes", "1.5 KiB", "2 GiB"]
