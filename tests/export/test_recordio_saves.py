"""What saves and exports keep true of a RecordIO: its index, its list, and insightface's ranges."""

import random

import pytest

import curator
from curator.containers.recordio import face_writer
from curator.errors import CuratorError
from curator.opening import open_document
from curator.save.in_place import save
from tests.support import messages, recordio
from tests.support.documents import drop, setting, tree
from tests.support.recordio import face, pack, read_faces, unpack, write_faces

IDENTITIES = [0, 0, 0, 1, 2, 2, 3, 3]


@pytest.fixture
def faces(tmp_path):
    return write_faces(tmp_path / "set" / "train.rec", IDENTITIES)


@pytest.fixture
def classes(tmp_path):
    """Keys in no order, and a list with Windows line ends."""
    path = recordio.write(
        tmp_path / "set" / "val.rec", {key: pack(key % 2, key, face(key)) for key in (5, 0, 9)}
    )
    path.with_suffix(".lst").write_bytes(
        b"0\t0.000000\tb.png\r\n5\t1.000000\ta.png\r\n9\t1.000000\tc.png\r\n"
    )
    return path


def saved(path, *edits):
    with open_document([path]) as document:
        document.dataset.index()
        for edit in edits:
            document.apply(edit)
        return save(document)


def by_identity(labels):
    """What `read_faces` should give, with each identity's images sorted. `labels` is by the face's number."""
    return {label: sorted(face(at) for at in labels if labels[at] == label) for label in set(labels.values())}


def found(path):
    return {label: sorted(images) for label, images in read_faces(path).items()}


def test_the_index_and_the_list_follow_a_save(classes):
    assert saved(classes, drop([0]), setting([1], {"label": 7.0, "more_labels": [0.5]})) == []
    assert recordio.read(classes) == {0: pack([7, 0.5], 0, face(0)), 9: pack(1, 9, face(9))}
    assert classes.with_suffix(".lst").read_bytes() == b"0\t7.0\t0.5\tb.png\r\n9\t1.000000\tc.png\r\n"


def test_an_added_photo_gets_the_next_key_everywhere(classes, tmp_path):
    (tmp_path / "new.png").write_bytes(messages.png(3))
    with curator.open(classes) as records:
        records.add(tmp_path / "new.png")
        assert records.save() == []
    assert recordio.read(classes)[10] == pack(0, 10, messages.png(3))
    assert classes.with_suffix(".lst").read_bytes().endswith(b"c.png\r\n10\t0.0\tnew.png\r\n")


@pytest.mark.parametrize(
    ("suffix", "content"), [(".idx", b"5\t4\n"), (".idx", b"five"), (".lst", b"5\t0\ta.png\n")]
)
def test_a_side_file_of_other_records_is_left_alone(classes, suffix, content):
    classes.with_suffix(suffix).write_bytes(content)
    warnings = saved(classes, drop([0]))
    assert any(f"val{suffix} is now out of date" in warning for warning in warnings)
    assert classes.with_suffix(suffix).read_bytes() == content


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_keeps_its_encoding(classes, encoding):
    text = classes.with_suffix(".lst").read_text().replace("b.png", "кошка.png")
    classes.with_suffix(".lst").write_bytes(text.encode(encoding))
    saved(classes, drop([2]))
    assert classes.with_suffix(".lst").read_bytes() == text.removesuffix("9\t1.000000\tc.png\n").encode(
        encoding
    )


def test_a_save_makes_no_index_where_there_was_none(faces):
    faces.with_suffix(".idx").unlink()
    saved(faces, drop([0]))
    assert sorted(path.name for path in faces.parent.iterdir()) == ["property", "train.rec"]


@pytest.mark.parametrize("key_0", ["first", "before", "after"])
@pytest.mark.parametrize("with_ids", [True, False])
def test_an_unedited_face_set_is_exported_byte_for_byte(tmp_path, key_0, with_ids):
    path = write_faces(tmp_path / "in" / "train.rec", [2, 2, 0, 1, 1], key_0, with_ids)
    (tmp_path / "out").mkdir()
    with curator.open(path) as records:
        records.export(tmp_path / "out" / "train.rec")
    for file in path.parent.iterdir():
        assert (tmp_path / "out" / file.name).read_bytes() == file.read_bytes()


@pytest.mark.parametrize("seed", range(12))
def test_ranges_stay_true_through_any_edits(tmp_path, seed):
    rng = random.Random(seed)
    with_ids = seed % 2 == 0
    path = write_faces(
        tmp_path / "set" / "train.rec", IDENTITIES, ["first", "before", "after"][seed % 3], with_ids
    )
    labels = dict(enumerate(IDENTITIES))
    faces_by_image = {face(at): at for at in labels}
    with open_document([path]) as document:
        document.dataset.index()
        for _ in range(4):
            for number in rng.sample(range(len(document.snapshot)), 3):
                image = document.snapshot.record(number).get("image")
                if rng.random() < 0.25:
                    document.apply(drop([number]))
                    labels.pop(faces_by_image[image.values[0]] if image else None, None)
                elif image:
                    labels[faces_by_image[image.values[0]]] = label = rng.randrange(6)
                    document.apply(setting([number], {"label": float(label)}))
            save(document)
            assert found(path) == by_identity(labels)
            ids = {key: unpack(payload)[1] for key, payload in recordio.read(path).items()}
            assert all(id_ == key * with_ids for key, id_ in ids.items())
            assert int(path.with_name("property").read_text().split(",")[0]) > max(labels.values())


def test_undo_crosses_a_save_that_moves_a_face_to_another_identity(faces):
    with curator.open(faces) as records:
        records.filter("record = 2").relabel(3)
        assert records.save() == []
        assert read_faces(faces)[3] == [face(2), face(6), face(7)]
        assert records.undo()
        records.save()
    assert found(faces) == by_identity(dict(enumerate(IDENTITIES)))


def test_a_label_for_every_record_passes_over_the_ranges(faces):
    with curator.open(faces) as records:
        with pytest.raises(CuratorError, match="not a sample"):
            records.take([9]).relabel(1)
        records.relabel(1)
        records.save()
    assert read_faces(faces) == {1: [face(at) for at in range(8)]}


def test_an_added_face_joins_its_identity(faces, tmp_path):
    (tmp_path / "new.png").write_bytes(messages.png(3))
    faces.with_name("property").write_bytes(b"4,112,112\n8\n")
    with curator.open(faces) as records:
        records.add(tmp_path / "new.png")
        records.filter("record = 13").relabel(4)
        (warning,) = records.save()
        assert "cannot be undone" in warning
        assert records[8].label == 4
    assert read_faces(faces)[4] == [messages.png(3)]
    assert faces.with_name("property").read_bytes() == b"5,112,112\n9\n"


@pytest.mark.parametrize(
    "options",
    [
        {"shuffle": True},
        {"shards": 3},
        {"split": {"a": 1, "b": 1}},
        {"where": "label <> 1"},
        {"mirror": True},
    ],
    ids=str,
)
def test_every_file_of_an_export_has_true_ranges(faces, tmp_path, options):
    with curator.open(faces) as records:
        report = records.export(tmp_path / "out", allow_loss=True, **options)
    labels = [label for path in report.files for label, images in read_faces(path).items() for _ in images]
    expected = [label for label in IDENTITIES if label != 1 or "where" not in options]
    assert sorted(labels) == sorted(expected * (1 + ("mirror" in options)))


def test_ranges_are_neither_converted_nor_faulted(faces, tmp_path):
    with curator.open(faces) as records:
        assert [each for each in records.check() if each.severity == "error"] == []
        report = records.export(tmp_path / "out.tfrecord", format="tfrecord")
        assert sum(report.files.values()) == len(IDENTITIES)
        report = records.export(tmp_path / "folders", format="folders")
        assert sum(report.files.values()) == len(IDENTITIES)


def test_a_set_with_no_ranges_counts_from_zero_again(tmp_path):
    path = recordio.write(
        tmp_path / "set" / "train.rec", {at: pack(at // 2, at, face(at)) for at in range(4)}
    )
    path.with_name("property").write_bytes(b"2,112,112\n4\n")
    saved(path, drop([0]))
    assert recordio.read(path) == {at - 1: pack(at // 2, at - 1, face(at)) for at in range(1, 4)}
    assert path.with_name("property").read_bytes() == b"2,112,112\n3\n"


def test_a_set_with_only_key_0_keeps_its_count_true(tmp_path):
    by_key = {0: pack([4, 4], 0)} | {key: pack(key, key, face(key)) for key in (1, 2, 3)}
    path = recordio.write(tmp_path / "set" / "train.rec", by_key)
    saved(path, drop([2]))
    assert recordio.read(path) == {0: pack([3, 3], 0), 1: pack(1, 1, face(1)), 2: pack(3, 2, face(3))}


@pytest.mark.parametrize(
    ("edit", "reason"),
    [(setting([0], {"label": 0.5}), "whole number"), (setting([9], {"key_range": [1, 2]}), "range of keys")],
)
def test_what_no_range_can_state_is_refused(faces, edit, reason):
    before = tree(faces.parent)
    with pytest.raises(CuratorError, match=reason):
        saved(faces, edit)
    assert tree(faces.parent) == before


def test_keys_that_float32_would_skip_are_refused(faces, monkeypatch):
    monkeypatch.setattr(face_writer, "MAX_KEYS", 8)
    with pytest.raises(CuratorError, match="keys past 8"):
        saved(faces, drop([0]))
