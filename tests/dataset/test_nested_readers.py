"""The quick readers of SequenceExamples and AnnotatedDatums, against `Message.decode` and `Frame`."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator import wire
from curator.containers import Batch
from curator.dataset.columns.decoded import DecodingReader
from curator.dataset.columns.protobuf.reader import ProtobufReader
from curator.layouts import Frame, store
from curator.layouts.layout import ImageSpec
from curator.messages import Feature, Kind
from curator.messages.annotated import AnnotatedDatum
from curator.messages.generated import caffe_bvlc_pb2
from curator.messages.registry import SEQUENCE_EXAMPLE
from tests.dataset.test_lockstep import IMAGES, JPEG, PNG, anything, compared, floats, mutated, small_integers
from tests.support.columns import assert_agrees_with_frames

MEDIAPIPE, SSD = store.built_in()["mediapipe"], store.built_in()["annotated-datum"]
SEQUENCE_LAYOUTS = [
    MEDIAPIPE,
    replace(MEDIAPIPE, image=ImageSpec(height="image/height", width="image/width")),
    replace(MEDIAPIPE, objects=replace(MEDIAPIPE.objects, prefix="", per_image=True)),
]
SIDES = MEDIAPIPE.boxes.features
LARGE_JPEG = JPEG + bytes(40_000)


def decoded_count(payloads, message, layout):
    chunks = ProtobufReader().read([Batch.of(0, payloads)], np.arange(len(payloads)), message, layout)
    return sum(len(chunk.needs_decoding) for chunk in chunks)


def listed(step):
    return st.lists(step | st.just(Feature(Kind.NONE)), max_size=3).map(Feature.of_steps)


def either(step):
    return step | listed(step) | listed(step)


images = st.sampled_from([JPEG, PNG] * 8 + IMAGES).map(lambda image: Feature.of_bytes([image]))
few_integers = st.lists(small_integers, min_size=1, max_size=3).map(Feature.of_ints)
names = st.lists(st.sampled_from(["cat", "dog", ""]), max_size=3).map(Feature.of_bytes)
usual_sequences = st.fixed_dictionaries(
    dict.fromkeys(SIDES, listed(floats)),
    optional={
        "image/encoded": either(images),
        **dict.fromkeys(("image/timestamp", "region/timestamp", "region/label/index"), either(few_integers)),
        **dict.fromkeys(("image/height", "image/width", "clip/label/index"), either(few_integers)),
        **dict.fromkeys(("region/point/x", "region/point/y"), either(floats)),
        **dict.fromkeys(("region/label/string", "clip/label/string"), either(names)),
    },
)
surprises = st.dictionaries(
    st.sampled_from(["image/encoded", "region/timestamp", "region/label/index", "other", *SIDES]),
    anything | anything.map(lambda step: Feature.of_steps([step, step])),
    max_size=1,
)


@st.composite
def sequences(draw):
    payload = SEQUENCE_EXAMPLE.encode(draw(usual_sequences) | draw(surprises))
    merged_in = draw(st.sampled_from([{}] * 9 + [{SIDES[0]: Feature.of_floats([0.5])}]))
    return payload + SEQUENCE_EXAMPLE.encode(merged_in)


@pytest.mark.parametrize("layout", SEQUENCE_LAYOUTS)
@settings(max_examples=40)
@given(st.lists(sequences(), min_size=1, max_size=5))
def test_any_sequences_read_as_frames_do(layout, payloads):
    compared(payloads, SEQUENCE_EXAMPLE, layout)


def clip(seed, image=JPEG):
    """Four frames, whose regions are in another order and leave one of them out."""
    counts = np.random.default_rng(seed).integers(3, size=3).tolist()
    record = {
        "clip/label/index": Feature.of_ints([seed]),
        "image/encoded": Feature.of_steps([Feature.of_bytes([each]) for each in (image, PNG) * 2]),
        "image/timestamp": Feature.of_steps([Feature.of_ints([time]) for time in (0, 400, 800, 1200)]),
        "region/timestamp": Feature.of_steps([Feature.of_ints([time]) for time in (1200, 0, 800)]),
        "region/label/string": Feature.of_steps([Feature.of_bytes(["cat"] * count) for count in counts]),
    }
    for at, name in enumerate([*SIDES, "region/point/x", "region/point/y"]):
        record[name] = Feature.of_steps([Feature.of_floats([at / 8] * count) for count in counts])
    return SEQUENCE_EXAMPLE.encode(record)


@pytest.mark.parametrize("layout", SEQUENCE_LAYOUTS)
@pytest.mark.parametrize("image", [JPEG, LARGE_JPEG])
def test_usual_sequences_need_no_decoding(layout, image):
    payloads = [clip(seed, image) for seed in range(8)]
    columns = compared(payloads, SEQUENCE_EXAMPLE, layout)
    assert_agrees_with_frames(columns, payloads, SEQUENCE_EXAMPLE, layout)
    assert not decoded_count(payloads, SEQUENCE_EXAMPLE, layout)
    assert not any(columns.records["vectorised"].to_pylist())  # So edits do not trust the columns alone.


def test_corrupt_sequences_are_judged_as_decode_judges_them():
    random = np.random.default_rng(0)
    payloads = [b"", *(mutated(clip(seed % 8, bytes(12)), random) for seed in range(300))]
    compared(payloads, SEQUENCE_EXAMPLE, MEDIAPIPE)
    assert 0 < decoded_count(payloads, SEQUENCE_EXAMPLE, MEDIAPIPE) < 300


def test_long_feature_lists_are_read_whole():
    batch = Batch.of(0, [SEQUENCE_EXAMPLE.encode({"a": Feature.of_steps([Feature.of_ints([7, 8])] * 400)})])
    quick = ProtobufReader().read_features(batch, SEQUENCE_EXAMPLE, ["a"])
    assert quick == DecodingReader().read_features(batch, SEQUENCE_EXAMPLE, ["a"])


def test_boxes_without_an_image_take_the_stated_size():
    record = dict.fromkeys(SIDES, Feature.of_floats([0.5] * 4))
    record |= {"image/height": Feature.of_ints([10]), "image/width": Feature.of_ints([20])}
    assert Frame(SEQUENCE_LAYOUTS[1], record).annotation.boxes[0].tolist() == [10, 5, 10, 5]


def optional(**fields):
    return st.fixed_dictionaries({}, optional=fields)


number = st.sampled_from([0.0, 0.25, 1.5, np.nan])
bboxes = optional(
    **dict.fromkeys(("xmin", "ymin", "xmax", "ymax", "score", "size"), number),
    label=small_integers,
    difficult=st.booleans(),
)
groups = optional(
    group_label=small_integers | st.just(-(2**31)),
    annotation=st.lists(optional(instance_id=small_integers, bbox=bboxes), max_size=3),
)
annotated_datums = optional(
    datum=optional(data=st.sampled_from(IMAGES), height=small_integers, width=small_integers),
    type=small_integers,
    annotation_group=st.lists(groups, max_size=3),
).map(lambda fields: caffe_bvlc_pb2.AnnotatedDatum(**fields).SerializeToString())
QUIRKS = [b"\x18\x01", b"\x78\x01", wire.delimited(3, b"\x08\x01\x08\x02\x12\x00"), wire.delimited(1, b"")]


@settings(max_examples=60)
@given(st.lists(st.tuples(annotated_datums, st.sampled_from([b""] * 12 + QUIRKS)), min_size=1, max_size=6))
def test_any_annotated_datums_read_as_frames_do(parts):
    payloads = [b"".join(each) for each in parts]
    assert_agrees_with_frames(compared(payloads, AnnotatedDatum(), SSD), payloads, AnnotatedDatum(), SSD)


def annotated(seed, image):
    box = {"xmin": 0.25, "xmax": 0.5, "ymax": seed / 8} | ({"difficult": True} if seed % 2 else {})
    own = [{"group_label": label, "annotation": [{"bbox": box}] * label} for label in range(seed % 4)]
    datum = {"channels": 3, "height": 2, "width": 2, "data": image, "label": -1}
    return caffe_bvlc_pb2.AnnotatedDatum(datum=datum, type=0, annotation_group=own).SerializeToString()


@pytest.mark.parametrize("image", [JPEG, LARGE_JPEG, bytes(12)])
def test_usual_annotated_datums_need_no_decoding(image):
    payloads = [annotated(seed, image) for seed in range(8)]
    assert len(compared(payloads, AnnotatedDatum(), SSD).boxes) == 8
    assert not decoded_count(payloads, AnnotatedDatum(), SSD)


def test_corrupt_annotated_datums_are_judged_as_decode_judges_them():
    random = np.random.default_rng(0)
    payloads = [b"", *(mutated(annotated(seed, bytes(12)), random) for seed in range(600))]
    compared(payloads, AnnotatedDatum(), SSD)
    assert 0 < decoded_count(payloads, AnnotatedDatum(), SSD) < 600
