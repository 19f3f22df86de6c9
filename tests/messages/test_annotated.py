import random

import numpy as np
import pytest

from curator.errors import CuratorError
from curator.layouts.editor import Editor
from curator.messages import Feature, detect_message
from curator.messages.annotated import AnnotatedDatum
from curator.messages.generated import caffe_bvlc_pb2 as caffe
from curator.opening import open_document
from tests.support.datasets import write_lmdb
from tests.support.messages import annotated_datum

MESSAGE = AnnotatedDatum()


def marked(payload):
    """With an unknown field in every group and annotation, and one box that lacks `difficult`."""
    message = caffe.AnnotatedDatum.FromString(payload)
    for group in message.annotation_group:
        group.MergeFromString(b"\x7a\x02G%d" % group.group_label)
        for annotation in group.annotation:
            annotation.MergeFromString(b"\x7a\x02A%d" % (annotation.bbox.xmin * 16))
    message.annotation_group[0].annotation[0].bbox.ClearField("difficult")
    return message.SerializeToString()


def objects(payload):
    groups = caffe.AnnotatedDatum.FromString(payload).annotation_group
    return [(group.group_label, annotation) for group in groups for annotation in group.annotation]


def test_groups_become_parallel_lists():
    payload = annotated_datum()
    record = detect_message([payload]).decode(payload)
    assert {name: each.values.tolist() for name, each in record.items() if name.startswith("object/")} == {
        "object/xmin": [0, 1 / 16, 2 / 16],
        "object/ymin": [0.25] * 3,
        "object/xmax": [0.75] * 3,
        "object/ymax": [0.5] * 3,
        "object/label": [3, 3, 7],
        "object/difficult": [0] * 3,
    }


def test_moving_a_box_changes_one_float():
    payload = marked(annotated_datum())
    moved = MESSAGE.patch(payload, {"object/xmax": Feature.of_floats([0.625, 0.75, 0.75])})
    assert moved == payload.replace(np.float32(0.75).tobytes(), np.float32(0.625).tobytes(), 1)
    assert MESSAGE.patch(payload, MESSAGE.decode(payload)) == payload


@pytest.mark.parametrize("seed", range(25))
def test_objects_keep_their_order_and_unknown_fields_through_edits(seed):
    rng, payload = random.Random(seed), marked(annotated_datum((1, 1, 2, 2, 2, 3)))
    for step in range(5):
        lists = {n: f for n, f in MESSAGE.decode(payload).items() if n.startswith("object/")}
        values = {name: feature.values.tolist() for name, feature in lists.items()}
        at, action = rng.randrange(len(values["object/label"])), rng.choice(["add", "delete", "relabel"])
        for each in values.values() if action != "relabel" else []:
            each.pop(at) if action == "delete" else each.append(each[at])
        if action == "add":
            values["object/xmin"][-1] = 1.0 + step
        if action != "delete":
            values["object/label"][-1 if action == "add" else at] = rng.randint(1, 4)
        payload = MESSAGE.patch(payload, {name: lists[name].with_values(values[name]) for name in lists})
        found = objects(payload)
        expected = list(zip(values["object/label"], values["object/xmin"], strict=True))
        assert [(label, each.bbox.xmin) for label, each in found] == expected
        assert len({(label, each.instance_id) for label, each in found}) == len(found)
        for _, each in found:
            assert each.bbox.xmin >= 1 or each.SerializeToString().endswith(b"A%d" % (each.bbox.xmin * 16))
            assert each.bbox.xmin or not each.bbox.HasField("difficult")


def test_a_box_joins_the_group_beside_it_and_a_relabelled_group_keeps_its_unknown_fields():
    for labels, sizes in ([3, 7, 7], [1, 2]), ([5, 5, 7], [2, 1]):
        patched = MESSAGE.patch(marked(annotated_datum()), {"object/label": Feature.of_ints(labels)})
        groups = caffe.AnnotatedDatum.FromString(patched).annotation_group
        assert [len(group.annotation) for group in groups] == sizes
        assert [group.SerializeToString()[-2:] for group in groups] == [b"G3", b"G7"]


@pytest.mark.parametrize("labels", [(), (3, 7)])
def test_the_editor_adds_a_box(tmp_path, labels):
    with open_document([write_lmdb(tmp_path / "db", [annotated_datum(labels)])]) as document:
        editor = Editor(document.snapshot.frame(0))
        editor.add_box([1, 2, 4, 8], 3)
    label, new = objects(MESSAGE.patch(annotated_datum(labels), editor.changes))[-1]
    assert (label, new.bbox.xmin, new.bbox.ymin, new.bbox.xmax, new.bbox.ymax) == (3, 0.125, 0.25, 0.5, 1)


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [("label", [1], "each object"), ("ymin", [1, 2, 3], "float values"), ("pose", [1, 2, 3], "have no")],
)
def test_lists_that_make_no_objects_are_refused(name, values, cause):
    with pytest.raises(CuratorError, match=cause):
        MESSAGE.patch(annotated_datum(), {f"object/{name}": Feature.of_ints(values)})
