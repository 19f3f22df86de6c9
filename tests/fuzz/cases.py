"""One number makes one damaged file, and takes it through all that the application would do."""

import random
from contextlib import suppress

import curator
from curator.containers import Form, create
from curator.dataset import Dataset
from curator.dataset.summary import describe_frame
from curator.errors import CuratorError
from curator.layouts import Frame
from curator.layouts.detection import resolve_layout
from curator.layouts.editor import Editor
from curator.messages import Feature, caffe, encode_example, events, wire_tree
from curator.messages.registry import SEQUENCE_EXAMPLE
from curator.text import collecting_guesses
from tests.fuzz import hdf5_cases, side_file_cases, table_cases, tar_cases
from tests.support import datasets, messages, recordio, words
from tests.support.leveldb import write_leveldb

FORMS = [
    *(Form("tfrecord", compression) for compression in ("none", "gzip", "zlib")),
    *(Form("prefixed", prefix_bytes=width) for width in (2, 4, 8)),
    Form("lmdb", folder=True),
    Form("leveldb", folder=True),
    Form("single"),
    Form("recordio"),
]
EXTREMES = [
    b"\0",
    b"\x7f",
    b"\x80",
    b"\xff" * 4,
    b"\xff" * 9 + b"\x01",
    b"\0\0\x80\x7f",
    b"\0\0\xc0\x7f",
    bytes(8),
]
_FRAMES = {
    "image/encoded": Feature.of_steps([Feature.of_bytes([messages.png()])] * 2),
    **{
        f"region/bbox/{name}": Feature.of_steps([Feature.of_floats([value])] * 2)
        for name, value in {"xmin": 0.1, "ymin": 0.2, "xmax": 0.6, "ymax": 0.7}.items()
    },
}
_RECORDS = [
    datasets.mtcnn_record(side=12),
    datasets.detection_record(boxes=[(1, 1, 6, 6), (2, 3, 7, 7)], size=(8, 8)),
    {"image_raw": bytes(range(48)), "height": 4, "width": 4, "depth": 3, "label": 2, "bbox": [0, 0, 2, 3]},
]
PAYLOADS = [
    *(encode_example(datasets.features(record)) for record in _RECORDS),
    SEQUENCE_EXAMPLE.patch(b"", _FRAMES),
    *(datasets.datum(1, dialect, (3, 2)) for dialect in caffe.DIALECTS),
    messages.annotated_datum(),
    messages.mtcnn_datum(),
    messages.blob(3, 2, 2).SerializeToString(),
    messages.net(),
    messages.event(tag="image", tensor={"dtype": 7, "string_val": [b"8", b"6", messages.png()]}),
    messages.event(tag="loss", tensor={"dtype": 1, "tensor_content": bytes(4)}),
    messages.png(),
    recordio.pack([3, 1], 1, recordio.face(2)),
    recordio.pack([4, 6, 8, 6, 1, 0.25, 0.25, 0.5, 0.75, 0], 1, messages.png()),
]


def mutated(rng, original):
    data = bytearray(original)
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.randrange(len(data) + 1)
        if len(data) > 8192 and rng.random() < 0.8:  # A database's structure lies at the edges of its pages.
            at = max(at - at % 4096 + rng.randrange(-60, 160), 0)
        action, piece = (
            rng.random(),
            rng.choice([*EXTREMES, rng.randbytes(1), rng.randbytes(1), rng.randbytes(3)]),
        )
        if action < 0.8:
            data[at : at + len(piece)] = piece
        elif action < 0.95:
            data[at : at + rng.randrange(9)] = data[max(at - rng.randrange(30), 0) : at]
        else:
            del data[at:]
    return bytes(data)


def run_case(number, path):
    """Returns how many records were reached. Any exception that gets out is a finding."""
    if number % 20 == 6:
        with collecting_guesses():
            return _save(side_file_cases.write_damaged_set(random.Random(number), mutated, path))
    write_case(number, path)
    return exercise(path)


def write_case(number, path):
    """Damage goes either under the checksums, where it reaches the messages, or over them."""
    rng = random.Random(number)
    if number % 10 == 8:
        path.write_bytes(table_cases.damaged_table(rng, mutated))
        return
    if number % 10 == 9:
        path.write_bytes(tar_cases.damaged_shard(rng, mutated))
        return
    if number % 50 == 17:
        words.write(path, words.entries_of([(0, "cat"), (1, "007")]))
        (path / "data.mdb").write_bytes(mutated(rng, (path / "data.mdb").read_bytes()))
        return
    if number % 50 == 7:
        path.write_bytes(hdf5_cases.damaged_file(rng))
        return
    form, payload, is_inside = rng.choice(FORMS), rng.choice(PAYLOADS), rng.random() < 0.65
    payloads = [mutated(rng, payload) if is_inside and rng.random() < 0.7 else payload for _ in range(4)]
    if form.container == "leveldb":

        def spoil(block):
            return mutated(rng, block) if rng.random() < 0.25 else block

        write_leveldb(path, payloads[:2], payloads[2:], rng.randrange(3), spoil)
    else:
        with create(path, form) as writer:
            for each in payloads[: 1 if form.container == "single" else None]:
                writer.write(each)
    if not is_inside:
        file = rng.choice(sorted(path.iterdir())) if form.folder else path
        file.write_bytes(mutated(rng, file.read_bytes()))


def exercise(path):
    """Open, verify, decode, draw and edit. Returns how many records were reached."""
    reached = 0
    with suppress(CuratorError), Dataset.open([path]) as dataset:
        dataset.verify()
        layout = resolve_layout(dataset.sample())
        for number in range(min(len(dataset), 8)):
            with suppress(CuratorError):
                payload = dataset.payload(number)
                reached += 1
                _use(dataset, layout, payload)
    return reached


def _save(path):
    with suppress(CuratorError), curator.open(path) as records:
        records.take([0]).relabel(1)
        records.take([1]).drop()
        records.save()
        return len(records)
    return 0


def _use(dataset, layout, payload):
    message, record = dataset.message, dataset.decode(payload)
    for node in wire_tree.children(payload):
        wire_tree.children(node.data or b"")
    if message.name == "event":
        events.scalars(record)
    if message.name in ("blob", "net"):
        caffe.blobs(record)
    frame = Frame(layout, record)
    describe_frame(frame)
    with suppress(CuratorError):
        frame.image.pixels()
    edits = [
        lambda editor: editor.move_box(0, [0, 1, 2, 3]),
        lambda editor: editor.add_box([0, 1, 2, 3], 1),
        lambda editor: editor.delete([0]),
        lambda editor: editor.set_label(1),
    ]
    for edit in edits:
        with suppress(CuratorError):
            edit(editor := Editor(frame))
            dataset.decode(message.patch(payload, editor.changes))
    message.patch(payload, dict.fromkeys(list(record)[-1:]))
