import multiprocessing
import operator
import pickle
import subprocess
import sys

import numpy as np
import pytest

import curator
from tests.support.datasets import (
    datum,
    detection_record,
    mtcnn_record,
    payloads,
    picture,
    write_examples,
    write_lmdb,
)


@pytest.fixture
def crops(tmp_path):
    return write_examples(tmp_path / "data" / "crops.tfrecord", [mtcnn_record(seed) for seed in range(8)])


def test_records_are_a_sequence(crops):
    with curator.open(crops) as data:
        assert [item.label for item in data] == [1, -2, -1, 0] * 2
        assert data[-1].number == data[np.int64(7)].number == 7
        assert np.array_equal(data[2].image, picture(48, 48, 2)[..., ::-1])
        assert data[0].annotation.boxes.tolist() == [[6, -3, 36, 54]]
        assert data[0].features["image/label"].tolist() == [1]
        with pytest.raises(IndexError):
            data[8]


def test_filters_see_pending_edits_and_can_be_narrowed(crops):
    with curator.open(crops) as data:
        data.take([3]).relabel(1)
        positive = data.filter("label = 1")
        assert positive.numbers.tolist() == [0, 3, 4]
        assert positive.filter("record > 0", order_by="record", descending=True).numbers.tolist() == [4, 3]


def test_saved_edits_reach_tensorflow_and_spare_the_rest(tmp_path, tf):
    path = write_examples(tmp_path / "data" / "pets.tfrecord", [detection_record(seed) for seed in range(4)])
    before = payloads(path)
    with curator.open(path) as data:
        with data.edit(1) as editor:
            editor.move_box(0, [32, 24, 160, 120])
        last = data.filter("record = 3")
        last.drop()
        data.save()
        assert len(data) == 3
        with pytest.raises(curator.CuratorError, match="Filter again"):
            len(last)
    after = [record.numpy() for record in tf.data.TFRecordDataset(str(path))]
    moved = tf.train.Example.FromString(after[1]).features.feature["image/object/bbox/xmax"].float_list.value
    assert moved[0] == 0.5
    assert [after[0], after[2]] == [before[0], before[2]]


def test_a_failed_block_and_a_wrong_kind_change_nothing(crops):
    with curator.open(crops) as data:
        with pytest.raises(curator.CuratorError, match="no box 5"), data.edit(0) as editor:
            editor.move_box(0, [0, 0, 9, 9])
            editor.move_box(5, [0, 0, 9, 9])
        with pytest.raises(curator.CuratorError, match="image/label"):
            data.set("image/label", 0.5)
        assert not data.undo()


def test_export_writes_the_filtered_records(crops, tmp_path):
    with curator.open(crops) as data:
        data.filter("label = -2").export(tmp_path / "out.tfrecord")
    assert payloads(tmp_path / "out.tfrecord") == payloads(crops)[1::4]


def test_a_worker_process_reads_the_filter_and_the_edits(tmp_path):
    with curator.open(write_lmdb(tmp_path / "db", map(datum, range(6)))) as data:
        data.take([4]).set("label", 40)
        chosen = data.filter("label >= 3")
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            items = pool.starmap(operator.getitem, [(chosen, index) for index in range(len(chosen))])
    assert [item.label for item in items] == [3, 40, 5]


def test_a_pickle_of_files_that_have_changed_is_refused(crops):
    with curator.open(crops) as data:
        pickled = pickle.dumps(data)
    write_examples(crops, [mtcnn_record()])
    with pytest.raises(curator.CuratorError, match="has changed"):
        pickle.loads(pickled)


def test_no_qt_and_no_tensorflow_are_imported(crops):
    script = (
        "import sys, curator; curator.open(sys.argv[1]).filter('label = 1')[0].image; print(*sys.modules)"
    )
    modules = subprocess.run(
        [sys.executable, "-c", script, crops], capture_output=True, text=True, check=True
    ).stdout
    assert "curator.api" in modules
    assert not {"PySide6", "pyqtgraph", "tensorflow"} & set(modules.split())


@pytest.mark.parametrize("options", [{"drop_features": "image/roi"}, {"split": "a=1,b=1"}, {"shufle": True}])
def test_an_export_option_of_the_wrong_kind_is_refused(crops, tmp_path, options):
    with curator.open(crops) as data, pytest.raises(curator.CuratorError, match=next(iter(options))):
        data.export(tmp_path / "out", **options)


@pytest.mark.parametrize(("old", "new"), [(1, 2), ("cat", "dog"), ("cat", 2)])
def test_classes_are_merged_in_the_chosen_records_as_one_step(tmp_path, old, new):
    with curator.open(write_examples(tmp_path / "pets", map(detection_record, range(3)))) as data:
        before = [item.annotation.names for item in data]
        assert set(before[0]) == {"cat", "dog"}
        assert data.take([0, 2]).merge_classes(old, new) == 2
        assert [set(item.annotation.names) for item in data] == [{"dog"}, {"cat", "dog"}, {"dog"}]
        assert set(data[0].annotation.classes) == {2}
        assert data.filter("box.name = 'cat'").numbers.tolist() == [1]
        data.undo()
        assert [item.annotation.names for item in data] == before


def test_labels_are_merged_where_boxes_have_no_classes(crops):
    with curator.open(crops) as data:
        assert data.merge_classes(-1, 1) == 2
        assert data.merge_classes(data.layout.label.names[-2], 0) == 2
        assert [item.label for item in data] == [1, 0, 1, 0] * 2
