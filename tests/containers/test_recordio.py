"""RecordIO's framing, its damage, and its labels."""

import random
import struct

import numpy as np
import pytest

import curator
from curator.containers import Form, create, write_tfrecord
from curator.containers.recordio.numbering import Numbering
from curator.dataset.columns.decoded import decode_columns
from curator.dataset.columns.scanner import Scanner
from curator.errors import CuratorError
from curator.messages import detect_message, encode_example
from curator.opening import open_document
from tests.contracts.samples import example, opened
from tests.fuzz.cases import mutated
from tests.support import datasets, messages, recordio
from tests.support.columns import plain
from tests.support.datasets import features
from tests.support.recordio import MAGIC, face, pack
from tests.support.sources import survey

DETECTION = [4, 6, 8, 6, 1, 0.25, 0.5, 0.75, 1, 7, 2, 0, 0, 0.5, 0.5, 9]


def photos(count, size=0):
    return [
        pack(number, number, messages.png()[:-12] + bytes(size) + messages.png()[-12:])
        for number in range(count)
    ]


def written(path, payloads):
    return recordio.write(path, dict(enumerate(payloads)))


@pytest.mark.parametrize("seed", range(8))
def test_any_payloads_are_framed_as_mxnet_frames_them(tmp_path, seed):
    rng = random.Random(seed)
    pieces = [MAGIC, MAGIC, b"x", b"four", bytes(rng.choice([40, 40_000]))]
    payloads = [b"".join(rng.choices(pieces, k=rng.randrange(7))) for _ in range(60)]
    with create(tmp_path / "ours.rec", Form("recordio", options=Numbering())) as writer:
        for payload in payloads:
            writer.write(payload)
    assert writer.path.read_bytes() == b"".join(map(recordio.stored, payloads))
    assert list(recordio.read(writer.path).values()) == payloads
    assert survey(writer.path) == (payloads, [])


DAMAGE = {
    "magic": lambda frame: b"\0" + frame[1:],
    "header": lambda frame: b"\xff" * 8 + frame[8:],
    "shorter length": lambda frame: frame[:4] + struct.pack("<I", 40) + frame[8:],
    "longer length": lambda frame: frame[:4] + struct.pack("<I", len(frame) + 20) + frame[8:],
    "length past the end": lambda frame: frame[:4] + struct.pack("<I", 1 << 28) + frame[8:],
    "flag": lambda frame: frame[:7] + b"\x40" + frame[8:],
    "missing bytes": lambda frame: frame[:30] + frame[37:],
    "inserted bytes": lambda frame: frame[:30] + b"12345" + frame[30:],
}


@pytest.mark.parametrize("kind", DAMAGE)
@pytest.mark.parametrize("victim", [0, 4, 59])
@pytest.mark.parametrize("size", [0, 20_000])
def test_damage_costs_one_record_and_is_listed(tmp_path, kind, victim, size):
    payloads = photos(60, size)
    frames = list(map(recordio.stored, payloads))
    frames[victim] = DAMAGE[kind](frames[victim])
    (tmp_path / "a.rec").write_bytes(b"".join(frames))
    found, (damage,) = survey(tmp_path / "a.rec")
    assert found == payloads[:victim] + payloads[victim + 1 :]
    assert damage.offset == victim * len(recordio.stored(payloads[0]))


def test_a_length_that_takes_in_the_next_record_is_damage(tmp_path):
    payloads = photos(5)
    frames = list(map(recordio.stored, payloads))
    frames[1] = MAGIC + struct.pack("<I", 2 * len(frames[1]) - 8) + frames[1][8:]
    (tmp_path / "a.rec").write_bytes(b"".join(frames))
    found, (damage,) = survey(tmp_path / "a.rec")
    assert found == [payloads[0], *payloads[3:]]
    assert "takes in other records" in damage.reason


def test_other_payloads_are_copied_and_not_taken_for_images(tmp_path):
    payloads = [b"\n\x0f\n\x06target\x12\x05:\x03\n\x01" + bytes([number]) for number in range(9)]
    path = written(tmp_path / "in" / "a.rec", payloads)
    with curator.open(path) as records:
        records.export(tmp_path / "b.rec")
    assert (tmp_path / "b.rec").read_bytes() == path.read_bytes()
    assert detect_message(payloads).name == "other"


def test_boxes_are_read_and_one_moves_in_its_own_bytes(tmp_path):
    path = written(tmp_path / "a.rec", [pack(DETECTION, 0, messages.png())])
    with curator.open(path) as records:
        with records.edit(0) as editor:
            assert editor.annotation.boxes.tolist() == [[2, 3, 6, 6], [0, 0, 4, 3]]
            assert editor.annotation.classes == (1, 2)
            editor.move_box(1, [0, 0, 2, 3])
        records.save()
        assert recordio.read(path) == {0: pack([*DETECTION[:13], 0.25, 0.5, 9], 0, messages.png())}
        with records.edit(0) as editor:
            editor.delete([0])
            editor.add_box([0, 0, 8, 6], 5)
        records.save()
    assert recordio.unpack(recordio.read(path)[0])[0] == [4, 6, 8, 6, 2, 0, 0, 0.25, 0.5, 9, 5, 0, 0, 1, 1, 0]


@pytest.mark.parametrize("header", [[4, 5, 8, 6], [2, 5], [3, 5, 0.5]], ids=str)
def test_the_header_stays_true_through_resizing_and_adding(tmp_path, header):
    box = [1, 0.25, 0.5, 0.75, 1]
    path = written(tmp_path / "a.rec", [pack(header + box, at, messages.png(at)) for at in range(2)])
    with curator.open(path) as records:
        assert [each for each in records.check() if each.severity == "error"] == []
        records.export(tmp_path / "b.rec", resize="4x2", allow_loss=True)
        (tmp_path / "new.png").write_bytes(messages.png(5))
        records.add(tmp_path / "new.png")
        records.save()
    resized = [4, 5, 4, 2] if len(header) == 4 else header
    assert recordio.unpack(recordio.read(tmp_path / "b.rec")[1])[0] == resized + box
    assert recordio.read(path)[2] == pack(header, 2, messages.png(5))


def test_a_detection_record_with_no_box_is_an_error(tmp_path):
    labels = [DETECTION, DETECTION[:4], DETECTION]
    path = written(tmp_path / "a.rec", [pack(each, 0, messages.png(at)) for at, each in enumerate(labels)])
    with curator.open(path) as records:
        assert [each.record for each in records.check() if each.severity == "error"] == [1]


def test_a_label_that_float32_would_change_is_refused(tmp_path):
    with curator.open(written(tmp_path / "a.rec", photos(2))) as records, pytest.raises(CuratorError):
        records.relabel((1 << 24) + 1)
    with pytest.raises(CuratorError, match="float32"):
        detect_message(photos(1)).patch(photos(1)[0], features({"label": (1 << 24) + 1}))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("usual", [[3], [3, 1], DETECTION, [2, 5, *DETECTION[4:9]]], ids=str)
def test_the_quick_scan_agrees_with_decoding(tmp_path, usual, seed):
    rng = random.Random(seed)
    image = face(2) + bytes(seed % 2 * 30_000)
    others = [pack(2.5, 1, image), pack([1, 4], 9), pack([], 0), b"", pack(DETECTION[:4], 3, image)]
    payloads = [pack(usual, number, image) for number in range(30)] + others
    payloads += [mutated(rng, each[:70]) + each[70:] for each in payloads * 3]
    path = written(tmp_path / "a.rec", payloads)
    with open_document([path]) as document, opened(path) as source:
        message = document.dataset.message
        layout = document.snapshot.layout
        quick = Scanner(message, layout).scan_source(source)
    assert quick.records["vectorised"].to_pylist()[:30] == [True] * 30
    np.testing.assert_equal(
        plain(quick), plain(decode_columns(np.arange(len(payloads)), payloads, message, layout))
    )


@pytest.mark.parametrize("with_boxes", [False, True])
def test_examples_become_records_that_mxnet_reads_and_come_back(tmp_path, with_boxes):
    record = {"image/encoded": messages.png(), "image/class/label": 3}
    if with_boxes:
        record = datasets.detection_record(boxes=[(2, 2, 6, 4)], size=(8, 8))
    source = tmp_path / "a.tfrecord"
    write_tfrecord(source, [encode_example(features(record))] * 3)
    with curator.open(source) as records:
        records.export(tmp_path / "b.rec", format="recordio", allow_loss=True)
    found = {key: recordio.unpack(payload)[:2] for key, payload in recordio.read(tmp_path / "b.rec").items()}
    labels = [4, 5, 8, 8, 1, 0.25, 0.25, 0.75, 0.5] if with_boxes else [3]
    assert found == {key: (labels, key) for key in range(3)}
    with curator.open(tmp_path / "b.rec") as records:
        records.export(tmp_path / "c.tfrecord", format="tfrecord")
    with curator.open(tmp_path / "c.tfrecord") as back, curator.open(source) as records:
        assert back[2].label == records[2].label
        assert back[2].annotation.boxes.tolist() == records[2].annotation.boxes.tolist()


def test_records_with_no_image_are_exported_as_they_are(tmp_path):
    payloads = [example(number) for number in range(5)]
    write_tfrecord(tmp_path / "a.tfrecord", payloads)
    with curator.open(tmp_path / "a.tfrecord") as records:
        records.export(tmp_path / "b.rec", format="recordio")
    assert recordio.read(tmp_path / "b.rec") == dict(enumerate(payloads))
