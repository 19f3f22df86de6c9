"""LMDBs for text recognition. The lmdb library writes them, and judges what Curator writes."""

import random
from contextlib import closing, suppress

import pytest

import curator
from curator.containers.lmdb_pages import PageTree
from curator.containers.streams import FileStream
from curator.errors import CuratorError
from tests.fuzz.cases import exercise, mutated
from tests.support import messages
from tests.support.words import entries_of, read, write

WORDS = ["cat", "007", "кошка", "", "dog"]


def file_name(seed):
    return b"%d.png" % seed


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "words", entries_of(list(enumerate(WORDS))))


def test_a_key_is_found_wherever_it_lies_in_the_tree(tmp_path):
    rng = random.Random(0)
    entries = {
        rng.randbytes(rng.randrange(1, 400)): rng.randbytes(rng.choice([0, 9, 3000])) for _ in range(600)
    }
    keys = sorted(entries)
    with closing(FileStream(write(tmp_path / "db", entries) / "data.mdb")) as stream:
        tree = PageTree(stream)
        assert {key: tree.value(key) for key in keys} == entries
        assert [tree.key_from(key + b"\0") for key in keys] == [*keys[1:], None]


def test_each_picture_has_its_word_and_every_entry_counts(path):
    with curator.open(path) as records:
        assert len(records) == 11
        assert [records[number].label for number in (0, 1, 2, 4, 5)] == ["cat", "007", "кошка", "dog", None]
        assert records.filter("label like '%o%'").numbers.tolist() == [4]
        assert [each for each in records.check() if each.severity == "error"] == []


def test_a_corrected_word_is_saved_and_undone(path):
    before = read(path)
    with curator.open(path) as records:
        records.take([1]).relabel("bond")
        assert records.save() == []
        assert read(path) == before | {b"label-000000002": b"bond"}
        assert records.undo()
        records.save()
    assert read(path) == before


def test_a_word_for_every_record_passes_over_the_other_entries(path):
    with curator.open(path) as records:
        records.relabel("all")
        records.save()
    assert read(path) == entries_of([(seed, "all") for seed in range(5)])


def test_dropping_and_adding_leave_no_gap(tmp_path):
    path = write(tmp_path / "words", entries_of(list(enumerate(WORDS)), file=file_name))
    with curator.open(path) as records:
        records.filter("label = 'cat'").drop()
        records.save()
        assert len(records) == 13
    samples = list(enumerate(WORDS))[1:]
    assert read(path) == entries_of(samples, file=file_name)
    (tmp_path / "9.png").write_bytes(messages.png(9))
    with curator.open(path) as records:
        records.add(tmp_path / "9.png")
        records.take([13]).relabel("new")
        records.save()
    assert read(path) == entries_of([*samples, (9, "new")], file=file_name) | {b"file-000000005": b""}


@pytest.mark.parametrize("absent", [None, b"image-000000002", b"label-000000002", b"num-samples"])
def test_a_copy_has_the_same_entries(tmp_path, absent):
    entries = entries_of(list(enumerate(WORDS))) | {b"alphabet": b"abc"}
    entries.pop(absent, None)
    with curator.open(write(tmp_path / "words", entries)) as records:
        records.export(tmp_path / "copy")
    assert read(tmp_path / "copy") == entries


def test_a_shuffled_selection_is_numbered_anew(path, tmp_path):
    with curator.open(path) as records:
        records.export(tmp_path / "copy", where="length(label) = 3", shuffle=True)
    copy = read(tmp_path / "copy")
    words = [copy[b"label-%09d" % number].decode() for number in (1, 2, 3)]
    assert sorted(words) == ["007", "cat", "dog"]
    assert copy == entries_of([(WORDS.index(word), word) for word in words])


@pytest.mark.parametrize("format_", ["tfrecord", "webdataset"])
def test_pictures_take_their_words_to_other_formats(path, tmp_path, format_):
    with curator.open(path) as records:
        records.export(tmp_path / "copy", format=format_, where="label <> '' or entry is not null")
    with curator.open(tmp_path / "copy") as copy:
        assert [each.label for each in copy] == [word for word in WORDS if word]


def test_converted_records_are_not_paired(path, tmp_path):
    with curator.open(path) as records:
        records.export(tmp_path / "copy", to_layout="datum", allow_loss=True)
    assert [key[:8] for key in read(tmp_path / "copy")] == [b"%08d" % number for number in range(5)]


def test_a_word_is_corrected_on_its_picture(path):
    with curator.open(path) as records, pytest.raises(CuratorError, match="picture's word"):
        records.take([5]).set("value", "cow")


def test_a_damaged_database_gives_records_or_a_refusal(path):
    rng = random.Random(0)
    sound = (path / "data.mdb").read_bytes()
    reached = 0
    for _ in range(60):
        (path / "data.mdb").write_bytes(mutated(rng, sound))
        with suppress(CuratorError):
            reached += exercise(path)
    assert reached
