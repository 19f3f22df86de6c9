"""What every container promises, as far as it applies to annotation sets."""

import io
import json
import os
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import curator
from curator.containers import export_containers
from curator.dataset.columns import scan_columns
from curator.dataset.columns.decoded import decode_columns
from curator.dataset.ranges import ranges_of
from curator.document.query import query_for
from curator.errors import CuratorError
from curator.opening import open_document
from tests.support.columns import plain
from tests.support.datasets import picture
from tests.support.exchange import opened
from tests.support.sources import flip, listing

COUNT = 24
SIZE = (40, 30)
DIGEST = "bytes:image/key/sha256"


def write_photo(path, number):
    """Photos of several formats and colour modes, some with a long header or an EXIF rotation."""
    image = Image.fromarray(picture(*SIZE, number)).convert(("RGB", "L")[number % 5 == 4])
    exif = Image.Exif()
    exif[0x0112] = 6
    options = [{}, {"exif": exif}, {"icc_profile": bytes(20_000)}][number % 3]
    image.save(out := io.BytesIO(), ("jpeg", "jpeg", "png", "webp")[number % 4], **options)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(out.getvalue())


def boxes_of(number):
    rng = random.Random(number)
    return [
        (rng.choice(["cat", "dog"]), rng.uniform(0, 9), rng.uniform(0, 9), rng.uniform(10, 30), 20.5)
        for _ in range(rng.randrange(4) + (number == 0))
    ]


def coco(folder):
    images = [{"id": at, "file_name": f"{at:02}.jpg", "width": 30, "height": 40} for at in range(COUNT)]
    annotations = [
        {
            "image_id": at,
            "category_id": 1 + (name == "dog"),
            "bbox": box,
            "keypoints": [box[0], 3, at % 3] * 2,
        }
        for at in range(COUNT)
        for name, *box in boxes_of(at)
    ]
    categories = [{"id": 1, "name": "cat", "keypoints": ["ear", "paw"]}, {"id": 2, "name": "dog"}]
    content = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "set.json").write_text(json.dumps(content))


def yolo(folder):
    for at in range(COUNT):
        lines = [f"{int(name == 'dog')} 0.5 0.5 {x / 10} {y / 10}\n" for name, x, y, *_ in boxes_of(at)]
        (folder / f"{at:02}.txt").write_text("".join(lines))


def voc(folder):
    sides = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    for at in range(COUNT):
        objects = "".join(
            f"<object><name>{name}</name><bndbox>{sides.format(*box)}</bndbox></object>"
            for name, *box in boxes_of(at)
        )
        (folder / f"{at:02}.xml").write_text(f"<annotation>{objects}</annotation>")


def class_folders(folder):
    for at, photo in enumerate(sorted(folder.iterdir())):
        target = folder / ("train", "val")[at % 2] / ("cat", "dog", "_unlabelled")[at % 3] / photo.name
        target.parent.mkdir(parents=True, exist_ok=True)
        photo.rename(target)


@pytest.fixture(params=[coco, yolo, voc, class_folders])
def path(request, tmp_path):
    for number in range(COUNT):
        write_photo(tmp_path / "set" / f"{number:02}.jpg", number)
    request.param(tmp_path / "set")
    return tmp_path / "set"


@pytest.fixture
def document(path):
    with open_document([path]) as document:
        document.dataset.index()
        yield document


@pytest.fixture
def payloads(document):
    assert len(document.dataset) == COUNT
    return [document.dataset.payload(number) for number in range(COUNT)]


def test_each_record_holds_its_photo(path, document):
    held = {document.snapshot.frame(number).image.content for number in range(COUNT)}
    assert held == {photo.read_bytes() for photo in path.rglob("*.jpg")}


def test_records_are_read_in_any_order_from_any_thread(document, payloads):
    numbers = random.Random(0).choices(range(COUNT), k=60)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(document.dataset.payload, numbers)) == [payloads[number] for number in numbers]


def test_batches_give_exactly_the_range_asked_for(document, payloads):
    source = document.dataset.sources[0]
    source.batch_bytes = 4000
    batches = list(source.batches(5, 19))
    found = {batch.first + row: batch.payload(row) for batch in batches for row in range(len(batch))}
    assert len(batches) > 1
    assert found == {number: payloads[number] for number in range(5, 19)}


def test_opening_and_reading_change_nothing(path):
    before = listing(path)
    with curator.open(path) as records:
        assert len(list(pickle.loads(pickle.dumps(records)))) == COUNT
    assert listing(path) == before


def test_ranges_can_be_read_in_another_process(document, payloads):
    ranges = pickle.loads(pickle.dumps(ranges_of(document.dataset, document.dataset.size // 3)))
    found = []
    for each in ranges:
        with each.open() as source:
            found += [source.read(number) for number in range(len(source))]
    assert len(ranges) > 1
    assert found == payloads


def test_a_closed_source_can_be_reopened(document, payloads):
    dataset = document.dataset
    dataset.close()
    dataset.close()
    dataset.reopen([0])
    assert [dataset.payload(number) for number in range(COUNT)] == payloads


def test_a_change_to_any_file_is_noticed_though_its_time_is_put_back(path):
    for choose in (min, max):
        with open_document([path]) as document:
            source = document.dataset.sources[0]
            assert source.is_unchanged()
            file = choose(
                (each for each in source.inputs if each.stat().st_size), key=lambda each: each.suffix
            )
            status = file.stat()
            flip(file, status.st_size - 3)
            os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
            assert not source.is_unchanged()
            flip(file, status.st_size - 3)


def test_a_removed_photo_is_refused_by_name(path, document):
    next(path.rglob("07.jpg")).unlink()
    with pytest.raises(CuratorError, match=r"07\.jpg was changed or removed"):
        document.dataset.verify()


def test_a_photo_that_is_no_image_is_left_out_and_named(path):
    next(path.rglob("07.jpg")).write_bytes(b"\xff\xd8\xff")
    with open_document([path]) as document:
        assert document.dataset.verify() == (COUNT - 1, [])
        assert any("cannot be read" in note and "07.jpg" in note for note in document.imported.notes)


def test_the_columns_are_those_of_the_records_but_for_the_digest(document, payloads):
    dataset = document.dataset
    scanned = scan_columns(dataset, document.layout)
    decoded = decode_columns(np.arange(COUNT), payloads, dataset.message, document.layout)
    found = plain(scanned)
    expected = plain(decoded.with_class_names(document.layout))
    assert all(scanned.records["vectorised"].to_pylist())
    assert found[0].pop(DIGEST) != expected[0].pop(DIGEST)
    assert found == expected


def test_statistics_say_that_they_skip_the_digests(document):
    summary = query_for(document.snapshot).statistics()["features"]["image/key/sha256"]
    assert summary["skipped"] == len(document.dataset)


def test_a_filter_on_the_digest_reads_it(path, document):
    digest = document.snapshot.record(3)["image/key/sha256"].values[0].decode()
    with curator.open(path) as records:
        assert len(records.filter(f"\"image/key/sha256\" = '{digest}'")) == 1


@pytest.mark.parametrize("target", export_containers(), ids=lambda container: container.name)
def test_it_exports_to_every_container(path, document, target, tmp_path):
    out = tmp_path / ("out" + target.suffix)
    with curator.open(path) as records:
        if target.name == "hdf5" and records.layout.boxes is None:  # Every row needs every array.
            records.filter("label IS NULL").relabel(0)
        records.export(out, format=target.format_name, allow_loss=True)
    frames, _ = opened(out)
    assert len(frames) == COUNT
    for number, frame in enumerate(frames):
        source = document.snapshot.frame(number).image
        if frame.image.spec.is_array_row:
            assert (frame.image.array() == source.array()).all()
        else:
            assert frame.image.content == source.content


def test_an_export_writes_over_no_file_of_the_set(path, document):
    before = listing(path)
    with curator.open(path) as records:
        for file in random.Random(0).sample(sorted(document.dataset.sources[0].inputs), 8):
            with pytest.raises(CuratorError, match="part of the dataset"):
                records.export(file, format="tfrecord", overwrite=True)
    assert listing(path) == before
