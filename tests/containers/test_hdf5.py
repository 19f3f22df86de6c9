"""HDF5 files: what is read of them, what a save keeps, and what is never followed. h5py is the judge."""

import os
import signal
import threading

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_strategies

import curator
from curator.containers import SourceChanged, open_source
from curator.containers.hdf5 import library
from curator.dataset import Dataset
from curator.dataset.columns.decoded import decode_columns
from curator.dataset.columns.scanner import Scanner
from curator.errors import CuratorError
from curator.layouts.image import pixels
from curator.opening import open_document
from tests.support.arrays import crop_arrays, read_arrays, write_arrays
from tests.support.datasets import mtcnn_record, picture, write_examples
from tests.support.sources import flip, survey

STORAGES = {
    "contiguous": {},
    "gzip": {"compression": "gzip", "compression_opts": 7, "shuffle": True, "fletcher32": True},
    "lzf": {"compression": "lzf"},
}
every_storage = pytest.mark.parametrize("storage", STORAGES.values(), ids=STORAGES)


def drop_and_save(path, *numbers):
    with curator.open(path) as records:
        records.take(numbers).drop()
        return records.save()


def storage_of(path):
    settings = ("dtype", "chunks", "compression", "compression_opts", "shuffle", "fletcher32", "fillvalue")
    with h5py.File(path) as file:
        return {name: [getattr(file[name], each) for each in settings] for name in read_arrays(path)}


def assert_arrays(path, wanted):
    found = read_arrays(path)
    assert found.keys() == wanted.keys()
    for name, values in wanted.items():
        np.testing.assert_array_equal(found[name], values, strict=True)


@every_storage
def test_an_edit_changes_only_its_values_and_can_be_undone_after_the_save(tmp_path, storage):
    arrays = crop_arrays()
    path = write_arrays(tmp_path / "train.h5", arrays, **storage)
    before = path.read_bytes()
    stored = storage_of(path)
    moved = arrays["roi"].copy()
    moved[4] = [0.25, 0.25, -0.25, -0.25]
    with curator.open(path) as records:
        with records.edit(4) as editor:
            editor.move_box(0, [3, 3, 9, 9])
        records.save()
        assert_arrays(path, arrays | {"roi": moved})
        assert storage_of(path) == stored
        if not storage:
            assert sum(old != new for old, new in zip(before, path.read_bytes(), strict=True)) <= 16
        records.undo()
        records.save()
    assert_arrays(path, arrays)
    assert storage or path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


@every_storage
@pytest.mark.parametrize("dropped", [[0, 5], range(8)], ids=["some", "all"])
def test_a_drop_keeps_types_chunks_and_filters(tmp_path, storage, dropped):
    arrays = crop_arrays() | {"weight": np.arange(8, dtype=">i2").reshape(8, 1), "easy": np.arange(8) > 3}
    path = write_arrays(tmp_path / "train.h5", arrays, **storage)
    stored = storage_of(path)
    drop_and_save(path, *dropped)
    assert_arrays(path, {name: np.delete(values, dropped, axis=0) for name, values in arrays.items()})
    assert storage_of(path) == stored


def write_with_extras(path):
    write_arrays(path, crop_arrays())
    with h5py.File(path, "r+") as file:
        file.attrs.update(
            title="crème", sizes=np.int16([1, 2]), code=np.bytes_("ab"), nothing=h5py.Empty("f4")
        )
        file["data"].attrs["scale"] = 0.5
        file["meta/mean"] = np.float64([1, 2, 3])
        file["meta"].attrs["names"] = ["cat", "dog"]
        file["meta/mean"].attrs["of"] = "data"
        file["meta/name"] = [f"photo {number}" for number in range(8)]
        file["meta/loop"] = file["meta"]
        file["version"] = 3
        file["same"] = file["roi"]
        file["soft"] = h5py.SoftLink("/label")
        file["far"] = h5py.ExternalLink("missing.h5", "/x")
    return path


@pytest.mark.parametrize("is_export", [False, True], ids=["save", "export"])
def test_a_new_file_keeps_attributes_links_and_other_arrays(tmp_path, is_export):
    path = write_with_extras(tmp_path / "train.h5")
    with curator.open(path) as records:
        assert "“meta/mean” (3 rows)" in records.layout.evidence[0]
        records.take([1]).drop()
        if is_export:
            path = tmp_path / "copy.h5"
            records.export(path)
        else:
            (warning,) = records.save()
            assert "keeps the array “version”" in warning
    with h5py.File(path) as file:
        assert (file.attrs["title"], file.attrs["code"]) == ("crème", b"ab")
        np.testing.assert_array_equal(file.attrs["sizes"], np.int16([1, 2]), strict=True)
        assert file.attrs["nothing"] == h5py.Empty("f4")
        assert (file["data"].attrs["scale"], file["meta/mean"].attrs["of"]) == (0.5, "data")
        assert list(file["meta"].attrs["names"]) == ["cat", "dog"]
        assert (file["meta/mean"][()].tolist(), file["version"][()]) == ([1, 2, 3], 3)
        assert list(file["meta/name"].asstr()[:2]) == ["photo 0", "photo 2"]
        assert (file["same"], file["meta/loop"]) == (file["roi"], file["meta"])
        assert file.get("soft", getlink=True).path == "/label"
        assert file.get("far", getlink=True).filename == "missing.h5"


def test_another_format_names_the_attributes_and_arrays_that_it_would_lose(tmp_path):
    with curator.open(write_with_extras(tmp_path / "train.h5")) as records:
        with pytest.raises(CuratorError, match="cannot copy the array “version”"):
            records.export(tmp_path / "out.tfrecord", format="tfrecord")
        report = records.export(tmp_path / "out.tfrecord", format="tfrecord", allow_loss=True)
    assert any(note.startswith("Lost: the array “version”") for note in report.notes)


def add_external_storage(file, other):
    file.create_dataset("secret", (8,), "u1", external=[(other, 0, 8)])


def add_virtual(file, other):
    layout = h5py.VirtualLayout((8,), "u1", maxshape=(None,))
    layout[: h5py.h5s.UNLIMITED] = h5py.VirtualSource(other, "x", (8,), maxshape=(None,))[
        : h5py.h5s.UNLIMITED
    ]
    file.create_virtual_dataset("secret", layout)


def add_plugin(file, other):
    array = file.create_dataset(
        "secret", (8,), "u1", chunks=(8,), compression=32001, allow_unknown_filter=True
    )
    array.id.write_direct_chunk((0,), b"packed")


def add_references(file, other):
    file.create_dataset("secret", data=[file["roi"].ref] * 8, dtype=h5py.ref_dtype)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="A pipe shows that a file is never opened")
@pytest.mark.parametrize("add", [add_external_storage, add_virtual, add_plugin, add_references])
def test_arrays_that_are_not_read_survive_an_edit_and_stop_a_drop(tmp_path, add):
    path = write_arrays(tmp_path / "train.h5", crop_arrays())
    other = tmp_path / "other"
    with h5py.File(path, "r+") as file:
        add(file, str(other))
        file["linked"] = h5py.ExternalLink(str(other), "/x")
        file["soft"] = h5py.SoftLink("/linked")
    other.unlink(missing_ok=True)
    os.mkfifo(other)  # Opening it would wait for ever.
    with curator.open(path) as records:
        assert set(records[0].features) == {"data", "data/shape", "label", "landmark", "roi"}
        assert "“secret”" in records.layout.evidence[0]
        records.take([0]).set("label", [-1])
        records.save()
        before = path.read_bytes()
        records.take([1]).drop()
        with pytest.raises(CuratorError, match="would lose the array “secret”"):
            records.save()
        records.export(tmp_path / "copy.h5", allow_loss=True)
    assert path.read_bytes() == before
    assert b"secret" in before
    assert read_arrays(tmp_path / "copy.h5")["label"][:2].tolist() == [-1, -1]


def test_a_bad_chunk_costs_only_its_rows(tmp_path):
    arrays = crop_arrays(12)
    path = write_arrays(tmp_path / "train.h5", {"label": arrays["label"]})
    with h5py.File(path, "r+") as file:
        data = file.create_dataset("data", data=arrays["data"], chunks=(4, 1, 12, 12), compression="gzip")
        chunk = data.id.get_chunk_info_by_coord((4, 1, 0, 0))
    whole, _ = survey(path)
    flip(path, chunk.byte_offset + 40)
    found, (damage,) = survey(path)
    assert found == whole[:4] + whole[8:]
    assert (damage.offset, damage.end) == (chunk.byte_offset, chunk.byte_offset + chunk.size)
    with curator.open(path) as records:
        findings = records.check()
        assert {each.record for each in findings if each.check == "record-damaged"} == {4, 5, 6, 7}
        records.export(tmp_path / "mended.h5", skip_damaged=True)
    assert survey(tmp_path / "mended.h5") == (found, [])


def test_a_file_on_which_the_library_hangs_is_refused(tmp_path, monkeypatch):
    path = write_arrays(tmp_path / "train.h5", {"name": ["a", "b"]})
    data = bytearray(path.read_bytes())
    heap = data.index(b"GCOL")
    data[heap + 16 : heap + 64] = bytes(48)
    path.write_bytes(data)
    sound = write_arrays(tmp_path / "sound.h5", crop_arrays())
    survey(sound)  # The process has started before the clock does.
    with monkeypatch.context() as patch:
        patch.setattr(library, "READ_SECONDS", 2)
        try:
            found, damage = survey(path)
        except CuratorError as refusal:
            assert "train.h5" in str(refusal)
            assert "no progress" in str(refusal)
        else:  # Later releases of the library notice.
            assert damage
            assert not found
    assert len(survey(sound)[0]) == 8


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="A pipe keeps the library busy")
def test_a_crash_of_the_library_is_a_refusal(tmp_path):
    sound = write_arrays(tmp_path / "sound.h5", crop_arrays())
    survey(sound)
    os.mkfifo(tmp_path / "pipe")
    threading.Timer(0.2, library._READER._process._child.send_signal, [signal.SIGSEGV]).start()
    with pytest.raises(CuratorError, match="HDF5 library's process crashed"):
        library.read("survey.describe", path=str(tmp_path / "pipe"))
    assert len(survey(sound)[0]) == 8


def test_rows_that_were_never_written_are_refused_at_once(tmp_path):
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        file.create_dataset("data", (1 << 40, 4), "f4", chunks=(16, 4))
    with pytest.raises(CuratorError, match=r"huge\.h5 declares"):
        open_source(tmp_path / "huge.h5")


def test_a_replaced_file_never_gives_its_rows_for_the_old_ones(tmp_path):
    path = write_arrays(tmp_path / "train.h5", {"x": np.zeros((4, 2))}, chunks=(1, 2))
    with Dataset.open([path]) as dataset:
        dataset.sources[0].close()
        dataset.reopen([0])
        write_arrays(tmp_path / "new.h5", {"x": np.ones((4, 2))}, chunks=(1, 2)).replace(path)
        with pytest.raises(SourceChanged):
            dataset.payload(3)


@pytest.mark.parametrize(
    "text",
    [
        "b.h5\na.h5\n",
        "\ufeffb.h5\r\n\r\n  a.h5",
        "b.h5 a.h5",
        "data/b.h5\n./data/a.h5\n",
        "../data/b.h5\n../data/a.h5\n",
        "/gone/elsewhere/b.h5\nC:\\sets\\a.h5\n",
    ],
)
def test_a_list_file_gives_its_files_in_its_order(tmp_path, text):
    a, b, _ = (write_arrays(tmp_path / "data" / f"{name}.h5", crop_arrays(2)) for name in "abc")
    (tmp_path / "data" / "train.txt").write_bytes(text.encode())
    with curator.open(tmp_path / "data" / "train.txt") as records:
        assert [item.label for item in records] == [1, -2, 1, -2]
    with Dataset.open([tmp_path / "data" / "train.txt"]) as dataset:
        assert dataset.paths == [b, a]


def test_a_listed_file_that_is_missing_is_named(tmp_path):
    write_arrays(tmp_path / "a.h5", crop_arrays(2))
    (tmp_path / "train.txt").write_text("a.h5\nlost.h5\n")
    with pytest.raises(CuratorError, match=r"train\.txt lists “lost\.h5”"):
        curator.open(tmp_path / "train.txt")


def test_models_beside_records_are_passed_over(tmp_path):
    records = write_examples(tmp_path / "one" / "train.tfrecord", [mtcnn_record()])
    write_arrays(tmp_path / "one" / "model.h5", {"kernel": np.ones((3, 3))})
    crops = write_arrays(tmp_path / "two" / "train.h5", crop_arrays())
    write_arrays(tmp_path / "two" / "net_iter_10.caffemodel.h5", {"data/conv1/0": np.ones((3, 3))})
    for path in (records, crops):
        with Dataset.open([path.parent]) as dataset:
            assert dataset.paths == [path]


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    path = write_arrays(tmp_path / "train.h5", crop_arrays())
    monkeypatch.setattr("curator.extras.find_spec", lambda name: None)
    with pytest.raises(CuratorError, match=r"train\.h5.*needs the extra “hdf5”"):
        curator.open(path)


@pytest.mark.parametrize(
    ("name", "values", "complaint"),
    [
        ("roi", [1.0, 2.0], "its length stays 4, not 2"),
        ("small", [300], "holds uint8, and 300 is none"),
        ("half", [1e9], "holds float16"),
        ("word", ["too long"], "at most 3 bytes"),
        ("new", [1], "cannot be added or removed"),
    ],
)
def test_an_edit_that_the_array_cannot_hold_is_refused(tmp_path, name, values, complaint):
    more = {"small": np.zeros(8, "u1"), "half": np.zeros(8, "f2"), "word": np.array([b"abc"] * 8)}
    path = write_arrays(tmp_path / "train.h5", crop_arrays() | more)
    with curator.open(path) as records, pytest.raises(CuratorError, match=complaint):
        records.take([0]).set(name, values)


@every_storage
def test_an_added_photo_gets_the_files_types_and_scale(tmp_path, storage):
    arrays = crop_arrays() | {"label": np.int8([1, -2, -1, 0] * 2).reshape(8, 1)}
    path = write_arrays(tmp_path / "set" / "train.h5", arrays, **storage)
    (tmp_path / "new.png").write_bytes(pixels.encode(picture(12, 12, 99)))
    with curator.open(path) as records:
        records.add(tmp_path / "new.png")
        records.save()
    found = read_arrays(path)
    np.testing.assert_allclose(
        found["data"][8:], crop_arrays(crops=picture(12, 12, 99)[None])["data"], atol=1e-6
    )
    np.testing.assert_array_equal(found["label"][:8], arrays["label"], strict=True)


def test_image_files_in_rows_of_any_length_are_shown_and_kept(tmp_path):
    files = [pixels.encode(picture(8 + number, 8, number)) for number in range(3)]
    with h5py.File(tmp_path / "photos.h5", "w") as file:
        images = file.create_dataset("images", (3,), h5py.vlen_dtype(np.uint8))
        for number, data in enumerate(files):
            images[number] = np.frombuffer(data, np.uint8)
        file["labels"] = [4, 5, 6]
    drop_and_save(tmp_path / "photos.h5", 0)
    assert [each.tobytes() for each in read_arrays(tmp_path / "photos.h5")["images"]] == files[1:]
    with curator.open(tmp_path / "photos.h5") as records:
        assert [(item.image.shape, item.label) for item in records] == [((8, 9, 3), 5), ((8, 10, 3), 6)]


_DTYPES = st.one_of(
    numpy_strategies.integer_dtypes(),
    numpy_strategies.unsigned_integer_dtypes(),
    numpy_strategies.floating_dtypes(),
    numpy_strategies.boolean_dtypes(),
    numpy_strategies.byte_string_dtypes(),
    numpy_strategies.complex_number_dtypes(),
)
_SHAPES = numpy_strategies.array_shapes(min_dims=0, max_dims=3, max_side=5).map(lambda shape: (4, *shape))


@settings(max_examples=12)
@given(st.lists(numpy_strategies.arrays(_DTYPES, _SHAPES), max_size=3), st.sampled_from(list(STORAGES)))
def test_any_arrays_are_scanned_as_they_decode_and_keep_their_bits(tmp_path_factory, others, storage):
    arrays = crop_arrays(4) | {f"other{at}": values for at, values in enumerate(others)}
    path = write_arrays(tmp_path_factory.mktemp("set") / "train.h5", arrays, **STORAGES[storage])
    with h5py.File(path, "r+") as file:
        file["lists/name"] = ["a", "", "crème", "d"]
        for dtype in ("f4", "i2", "u1"):
            lists = file.create_dataset(f"lists/{dtype}", (4,), h5py.vlen_dtype(dtype))
            for row in (0, 2, 3):
                lists[row] = np.arange(row + 1, dtype=dtype)
    with open_document([path]) as document:
        dataset = document.dataset
        layout = document.snapshot.layout
        quick = Scanner(dataset.message, layout).scan_source(dataset.sources[0]).records
        plain = decode_columns(np.arange(4), map(dataset.payload, range(4)), dataset.message, layout).records
    assert set(quick.column_names) == set(plain.column_names)
    for name in set(plain.column_names) - {"vectorised"}:
        assert str(quick[name].to_pylist()) == str(plain[name].to_pylist()), name
    drop_and_save(path, 1)
    for name, values in read_arrays(path).items():
        assert (values.dtype, values.tobytes()) == (arrays[name].dtype, arrays[name][[0, 2, 3]].tobytes())
