"""What the contracts are tried on. A new container or message adds its line here, or they fail."""

import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

from curator.containers import Form, Schema, container_of, create, open_source
from curator.containers.hdf5.rows import RowFormat
from curator.containers.hdf5.source import Template
from curator.containers.recordio.numbering import Numbering
from curator.messages import Feature, encode_example
from curator.messages.array_row import ArrayRow
from curator.messages.generated import caffe_bvlc_pb2, caffe_tutorial_pb2, example_pb2
from tests.support import messages, recordio, tables
from tests.support.datasets import datum, features
from tests.support.leveldb import write_leveldb
from tests.support.tar_shards import sample_payload

LABEL = "image/label"
PLAIN_ARRAY_RECORD = "group_size:1,transpose:false,pad_to_block_boundary:false,uncompressed,max_parallelism:1"


def example(number):
    """A payload that differs with the number in its size and its bytes, and is labelled with it."""
    note = b"<record %d>" % number + bytes(range(number % 7 * 30))
    return encode_example(features({"note": note, LABEL: number}))


def tar_sample(number):
    members = {"cls": b"%d" % number, "png": messages.png(number), "json": {"note": "x" * (number % 7 * 99)}}
    return sample_payload([(f"{number:04d}.{field}", content) for field, content in members.items()])


def array_row(number):
    """A row of arrays with a small picture that differs with the number, and is labelled with it."""
    pixels = bytes((number + at) % 256 for at in range(3 * 6 * 8))
    return ArrayRow().encode(features({"data": pixels, "data/shape": [3, 6, 8], "label": number}))


def is_available(container):
    """Whether the container's library is made for this system."""
    return container.extra is None or sys.platform not in container.extra.missing_platforms


def write_with_curator(path, form, payloads):
    with create(path, form) as writer:
        for payload in payloads:
            writer.write(payload)


def write_table_and_log(path, form, payloads):
    half = len(payloads) // 2
    write_leveldb(path, payloads[:half], payloads[half:])


@dataclass(frozen=True)
class ContainerSample:
    form: Form
    write: Callable = write_with_curator
    """Takes a path, the form and the payloads. A format that Curator only reads needs its own."""
    payload: Callable = example
    """Makes the payload of a number. A format that holds no Examples needs its own."""
    label: str = LABEL
    """An integer feature of those payloads."""

    def __str__(self):
        form = self.form
        return (
            f"{form.container}-{form.compression}-{form.prefix_bytes}-{'folder' if form.folder else 'file'}"
        )


_ARRAYS = Schema("array_row", RowFormat.of(array_row(0)).header)
CONTAINER_SAMPLES = [
    *(ContainerSample(Form("tfrecord", compression)) for compression in ("none", "gzip", "zlib")),
    *(ContainerSample(Form("prefixed", prefix_bytes=width)) for width in (2, 4, 8)),
    ContainerSample(Form("lmdb", folder=True)),
    ContainerSample(Form("lmdb")),
    ContainerSample(Form("leveldb", folder=True), write_table_and_log),
    ContainerSample(Form("single")),
    ContainerSample(Form("recordio", options=Numbering())),
    *(
        ContainerSample(
            Form("webdataset", each, schema=Schema("webdataset_sample")), payload=tar_sample, label="cls"
        )
        for each in ("none", "gzip")
    ),
    ContainerSample(Form("array_record", options=PLAIN_ARRAY_RECORD)),
    *(
        ContainerSample(
            Form("hdf5", compression, schema=_ARRAYS, options=Template()), payload=array_row, label="label"
        )
        for compression in ("none", "gzip")
    ),
    *(ContainerSample(form, payload=tables.payload, label="label") for form in tables.FORMS),
]
CONTAINER_SAMPLES = [sample for sample in CONTAINER_SAMPLES if is_available(container_of(sample.form))]


def opened(path):
    """The source, wholly indexed, for a `with` block."""
    source = open_source(path)
    source.index()
    return closing(source)


@dataclass(frozen=True)
class MessageSample:
    title: str
    payload: bytes
    """Written by the format's own library, where it has one."""
    changes: dict = field(repr=False)
    """New values for some of its features."""
    dialect: str | None = None

    def __str__(self):
        return f"{self.title} {self.dialect or ''}".strip()


def _example():
    message = example_pb2.Example()
    message.features.feature["label"].int64_list.value.append(3)
    message.features.feature["box"].float_list.value.extend([0.25, 0.5])
    message.features.feature["name"].bytes_list.value.append(b"cat")
    return message.SerializeToString(deterministic=True)


def _sequence_example():
    message = example_pb2.SequenceExample()
    message.context.feature["label"].int64_list.value.append(3)
    for step in range(2):
        message.feature_lists.feature_list["x"].feature.add().float_list.value.append(step)
    return message.SerializeToString()


_LABELLED = features({"label": 300})
_STEPS = {"x": Feature.of_steps([Feature.of_floats([7, 8])] * 3)}
_BLOB = messages.blob(3, 2, 2)
_TUTORIAL_BLOB = caffe_tutorial_pb2.BlobProto(shape={"dim": [1, 2]}, data=[1, 2])
_VECTOR = caffe_bvlc_pb2.BlobProtoVector(blobs=[_BLOB, messages.blob(2)])

MESSAGE_SAMPLES = [
    MessageSample("TensorFlow Example", _example(), _LABELLED),
    MessageSample("TensorFlow SequenceExample", _sequence_example(), _STEPS),
    MessageSample("Caffe Datum", datum(1, "bvlc", (3, 2)), _LABELLED, "bvlc"),
    MessageSample("Caffe Datum", datum(1, "tutorial", (3, 2)), _LABELLED, "tutorial"),
    MessageSample("Caffe BlobProto", _BLOB.SerializeToString(), features({"data": [0.5] * 12}), "bvlc"),
    MessageSample(
        "Caffe BlobProto", _TUTORIAL_BLOB.SerializeToString(), features({"data": [0.5] * 2}), "tutorial"
    ),
    MessageSample(
        "Caffe BlobProtoVector", _VECTOR.SerializeToString(), features({"blobs[1]/data": [0.5] * 2}), "bvlc"
    ),
    MessageSample("Caffe NetParameter", messages.net(), features({"layer[1]/name": "other"}), "bvlc"),
    MessageSample(
        "SSD AnnotatedDatum", messages.annotated_datum(), features({"object/ymax": [0.5, 0.875, 0.5]}), "bvlc"
    ),
    MessageSample("MTCNN Datum", messages.mtcnn_datum(), features({"rois/xmin": 0.5}), "bvlc"),
    MessageSample(
        "TensorBoard event", messages.event(4, tag="loss", simple_value=2), features({"step": 300})
    ),
    MessageSample("Image file", messages.png(), features({"payload": messages.png(1)})),
    MessageSample("MXNet image record", recordio.pack([3, 1], 7, messages.png()), features({"label": 9.0})),
    MessageSample(
        "MXNet detection record",
        recordio.pack([4, 6, 64, 48, 1, 0.25, 0.25, 0.5, 0.75, 0], 7, messages.png()),
        features({"object/xmax": 0.875}),
    ),
    MessageSample("WebDataset sample", tar_sample(3), features({"cls": 300, "note": "other"})),
    MessageSample("Row of arrays", array_row(1), _LABELLED),
    MessageSample("Table row", tables.LOOSE_PAYLOAD, _LABELLED),
    MessageSample("Unknown payload", b"\x07\x07 nothing known", features({"payload": b"\x07 other"})),
]
