"""The quick readers against `Message.decode` and `Frame`."""

import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from curator import wire
from curator.containers import Batch
from curator.dataset.columns.protobuf import uniform
from curator.dataset.columns.scanner import Scanner
from curator.layouts.detection.widening import without_names
from curator.layouts.image import pixels
from curator.layouts.layout import BoxSpec, ImageSpec, LabelSpec, LandmarkSpec, Layout, ObjectSpec
from curator.messages import EXAMPLE, Feature, Kind, encode_example
from curator.messages.generated import caffe_bvlc_pb2
from curator.messages.registry import named_message
from tests.support.columns import assert_agrees_with_frames, plain
from tests.support.datasets import datum, features, picture

JPEG, PNG = (pixels.encode(picture(9, 6), kind) for kind in ("jpeg", "png"))
IMAGES = [
    JPEG,
    PNG,
    JPEG[:200],
    PNG[:20],
    JPEG + bytes(40_000),
    bytes(48),
    bytes(12),
    bytes(5),
    b"",
    b"GIF8a",
]
BASE = Layout(
    "test", image=ImageSpec("image", height="h", width="w"), label=LabelSpec("label", "text", {1: "one"})
)
CLASSES = ObjectSpec(names={1: "cat", 2: "dog"})
LAYOUTS = [
    replace(
        BASE,
        boxes=BoxSpec(("a", "b", "c", "d"), label="ids", text="names"),
        landmarks=LandmarkSpec(("x", "y"), visibility="seen"),
        objects=CLASSES,
    ),
    replace(
        BASE,
        boxes=BoxSpec(("a",), convention="offsets", single=True, when_label=(1, -1)),
        landmarks=LandmarkSpec(("x",), count=2, single=True, when_label=(-2,)),
    ),
    replace(
        BASE,
        image=ImageSpec("image", "raw", shape="ids", dtype="uint16", axis_order="chw"),
        boxes=BoxSpec(("a",), "pixels", convention="cxcywh", single=True, text="names"),
        landmarks=LandmarkSpec(("x",), "pixels", order="xyv", single=True),
        objects=CLASSES,
    ),
    replace(
        BASE,
        image=ImageSpec(),
        landmarks=LandmarkSpec(("x", "y", "c", "d"), two_states=True, visibility="seen"),
    ),
]

small_integers = st.sampled_from([0, 1, 1, 2, 4, -1, -2])
integers = st.lists(small_integers | st.integers(-(2**63), 2**63 - 1), max_size=4).map(Feature.of_ints)
floats = st.lists(st.sampled_from([0.0, 0.0, 0.25, 1.0, 2.0, np.nan, np.inf, -0.3]), max_size=9).map(
    Feature.of_floats
)
texts = st.lists(st.sampled_from([b"cat", b"dog", b"", "é".encode(), b"\xff", b"\x01"]), max_size=3).map(
    Feature.of_bytes
)
anything = integers | floats | texts | st.just(Feature(Kind.NONE))
one_integer = small_integers.map(Feature.of_ints)
usual_records = st.fixed_dictionaries(
    {},
    optional={
        "image": st.sampled_from(IMAGES).map(lambda image: Feature.of_bytes([image])),
        **dict.fromkeys(("h", "w", "label"), one_integer),
        **dict.fromkeys("abcdxy", floats),
        **dict.fromkeys(("ids", "seen"), st.lists(small_integers, max_size=4).map(Feature.of_ints)),
        **dict.fromkeys(
            ("text", "names"), st.lists(st.sampled_from(["cat", "dog", ""])).map(Feature.of_bytes)
        ),
    },
)
surprises = st.dictionaries(
    st.sampled_from(["image", "h", "label", "Label", "text", "a", "x", "ids", "names", "", "\udcff"]),
    anything,
    max_size=2,
)


def entry(name, feature, quirk=None):
    if quirk == "unpacked" and feature.kind is Kind.INT:
        value = wire.delimited(
            3, b"".join(b"\x08" + wire.varint(number) for number in feature.values.tolist())
        )
    elif quirk == "unpacked" and feature.kind is Kind.FLOAT:
        value = wire.delimited(2, b"".join(b"\x0d" + number.tobytes() for number in feature.values))
    else:
        whole = encode_example({name: feature})
        holder = next(wire.fields(whole))
        inside = next(wire.fields(whole, holder.value_start))
        value = list(wire.fields(whole, inside.value_start))[1].value(whole)
    parts = [wire.delimited(1, name.encode(errors="surrogateescape")), wire.delimited(2, value)]
    parts += [b"\x38\x05"] * (quirk == "unknown")
    return wire.delimited(1, b"".join(parts[:: -1 if quirk == "reversed" else 1])) * (1 + (quirk == "twice"))


@st.composite
def examples(draw):
    record = draw(usual_records) | draw(surprises)
    quirks = st.sampled_from([None] * 40 + ["unpacked", "unknown", "reversed", "twice"])
    entries = [entry(name, record[name], draw(quirks)) for name in draw(st.permutations(list(record)))]
    return wire.delimited(1, b"".join(entries)) + draw(st.sampled_from([b""] * 9 + [b"\x28\x01"]))


def mutated(payload, random):
    data = bytearray(payload)
    at = random.integers(len(data))
    data[at : at + random.integers(3)] = random.choice([b"\0", b"\x0a", b"\x80", b"\xff", random.bytes(1)])
    return bytes(data)


def compared(payloads, message, layout):
    scanner, numbers = Scanner(message, without_names(layout)), np.arange(len(payloads))
    quick = scanner.scan([Batch.of(0, payloads)], numbers, payloads.__getitem__).with_class_names(layout)
    assert plain(quick) == plain(scanner.decode(numbers, payloads).with_class_names(layout))
    return quick


def in_lockstep(columns):
    return columns.records["vectorised"].to_pylist()


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=40)
@given(st.lists(examples(), min_size=1, max_size=6))
def test_any_examples_read_as_frames_do(layout, payloads):
    assert_agrees_with_frames(compared(payloads, EXAMPLE, layout), payloads, EXAMPLE, layout)


def usual(seed, image=JPEG):
    corners = {name: [0.125 * at, 0.25] for at, name in enumerate("abcd")}
    values = {"image": image, "label": seed % 4 - 2, **corners, "x": [0.5] * 4, "y": [0.25] * 4, "text": "é"}
    names = np.random.default_rng(seed).permutation(list(values)).tolist()
    return encode_example(features({name: values[name] for name in names}))


@pytest.mark.parametrize("image", [JPEG, PNG, bytes(48), JPEG + bytes(40_000), [0.5] * 10_000, [200] * 900])
def test_usual_records_need_no_decoding(image):
    columns = compared([usual(seed, image) for seed in range(8)], EXAMPLE, LAYOUTS[0])
    assert all(in_lockstep(columns))
    assert None not in columns.records["width"].to_pylist()


@pytest.mark.parametrize("image", [bytes(12), JPEG])
def test_corrupt_examples_are_judged_as_decode_judges_them(image):
    random = np.random.default_rng(0)
    columns = compared([mutated(usual(seed, image), random) for seed in range(600)], EXAMPLE, LAYOUTS[0])
    assert 0 < sum(in_lockstep(columns)) < sum(columns.records["sound"].to_pylist()) < 600


def test_uniform_records_take_the_short_cut_and_others_do_not_break_it():
    random = np.random.default_rng(1)
    records = [{"image": random.bytes(12), "label": at % 4 - 2, "a": [at / 8] * 4} for at in range(300)]
    payloads = [encode_example(features(dict(list(r.items())[:: random.choice([1, -1])]))) for r in records]
    assert uniform.locate(Batch.of(0, payloads)) is not None
    assert all(in_lockstep(compared(payloads, EXAMPLE, LAYOUTS[1])))
    for at in [0, 150, 299] * 6:
        compared([*payloads[:at], mutated(payloads[at], random), *payloads[at + 1 :]], EXAMPLE, LAYOUTS[1])


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        *((mode, "png", {}) for mode in ("L", "LA", "P", "RGBA", "1")),
        *((mode, "jpeg", {}) for mode in ("L", "CMYK")),
        ("RGB", "jpeg", {"progressive": True, "icc_profile": bytes(30_000)}),
        *(("RGB", kind, {}) for kind in ("bmp", "webp", "gif")),
    ],
)
def test_image_headers(mode, kind, options):
    Image.fromarray(picture(9, 6)).convert(mode).save(out := io.BytesIO(), kind, **options)
    row = compared([usual(0, out.getvalue())], EXAMPLE, LAYOUTS[0]).records.to_pylist()[0]
    assert (row["width"], row["height"], row["image_format"]) == (9, 6, kind)


def test_datums_and_their_corruptions():
    layout = Layout(
        "", image=ImageSpec("data", "auto", "height", "width", "channels"), label=LabelSpec("label")
    )
    payloads = [datum(seed, size=(3, 2)) for seed in range(4)] + [
        caffe_bvlc_pb2.Datum(data=JPEG, encoded=True, label=-7).SerializeToString(),
        caffe_bvlc_pb2.Datum(channels=1, height=2, width=2, float_data=[0.5] * 4).SerializeToString(),
    ]
    message, random = named_message("datum", payloads), np.random.default_rng(0)
    for batch in (payloads, [datum(1, size=(90, 80))]):
        columns = compared(batch, message, layout)
        assert all(in_lockstep(columns))
        assert_agrees_with_frames(columns, batch, message, layout)
    compared([b"", *(mutated(payload, random) for payload in payloads * 100)], message, layout)


def test_nested_messages():
    records = [caffe_bvlc_pb2.MTCNNDatum(pts=[0.5] * 10) for _ in range(3)]
    for seed, record in enumerate(records):
        record.datum.ParseFromString(datum(seed, size=(2, 2)))
    payloads = [record.SerializeToString() for record in records]
    layout = Layout("", label=LabelSpec("datum/label"), landmarks=LandmarkSpec(("pts",), count=5))
    message, random = named_message("mtcnn_datum", payloads), np.random.default_rng(0)
    assert all(in_lockstep(compared(payloads, message, layout)))
    compared([mutated(payload, random) for payload in payloads * 100], message, layout)
