"""What every container promises. Each test runs on each form in `samples.py`."""

import gzip
import os
import pickle
import random
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import get_args

import numpy as np
import pytest

import curator
from curator.containers import (
    CONTAINERS,
    DamagedRecord,
    container_of,
    create,
    export_containers,
    is_named_like_side_file,
)
from curator.dataset import Dataset
from curator.dataset.ranges import ranges_of
from curator.document import Edit, SetFeatures
from curator.errors import CuratorError
from curator.export.plan import Compression
from curator.layouts.image import pixels
from curator.opening import open_document
from curator.save.in_place import SaveAsOnly, save
from tests.contracts.samples import CONTAINER_SAMPLES, is_available, opened, write_with_curator
from tests.support.datasets import features, picture, write_examples
from tests.support.documents import drop
from tests.support.sources import flip, items, listing, survey

COUNT = 40
INFLATERS = {"none": bytes, "gzip": gzip.decompress, "zlib": zlib.decompress}


def samples_where(condition, compression=None):
    chosen = [sample for sample in CONTAINER_SAMPLES if condition(container_of(sample.form))]
    if compression is not None:
        chosen = [sample for sample in chosen if sample.form.compression == compression]
    return pytest.mark.parametrize("sample", chosen, ids=str)


def targets_where(condition):
    chosen = list(filter(condition, filter(is_available, export_containers())))
    return pytest.mark.parametrize("target", chosen, ids=lambda container: container.name)


every_sample = samples_where(lambda container: True)
writable_samples = samples_where(lambda container: container.is_writable)


@pytest.fixture
def payloads(sample):
    count = COUNT if container_of(sample.form).holds_many else 1
    return [sample.payload(number) for number in range(count)]


@pytest.fixture
def path(sample, payloads, tmp_path):
    """A source whose name says nothing of its format, alone in its folder."""
    path = tmp_path / "set" / "data"
    path.parent.mkdir()
    sample.write(path, sample.form, payloads)
    return path


def files_of(path):
    with opened(path) as source:
        return source.files


def contents(path):
    """What is promised byte for byte: the files, inflated, or else the keys and payloads."""
    with opened(path) as source:
        container = container_of(source.form)
        if container.keyed or not container.keeps_bytes:
            return items(path)
        return [INFLATERS[source.form.compression](file.read_bytes()) for file in source.files]


def edit_and_save(path, edit):
    document = open_document([path])
    try:
        document.dataset.index()
        document.apply(edit)
        save(document)
    finally:
        document.close()


def relabel(sample, number, label):
    return Edit.on("Relabel", [number], SetFeatures(features({sample.label: label})))


@pytest.mark.parametrize(
    "container", list(filter(is_available, CONTAINERS)), ids=lambda container: container.name
)
def test_every_container_has_a_sample_of_each_compression(container):
    sampled = {each.form.compression for each in CONTAINER_SAMPLES if each.form.container == container.name}
    assert sampled == {"none", *container.compressions}


def test_a_plan_can_ask_for_every_compression():
    offered = {compression for container in CONTAINERS for compression in container.compressions}
    assert set(get_args(Compression)) == {"none", *offered}


def test_names_and_titles_tell_containers_apart():
    assert len({container.name for container in CONTAINERS}) == len(CONTAINERS)
    assert len({container.title for container in CONTAINERS}) == len(CONTAINERS)


@every_sample
def test_what_was_written_is_read(path, payloads):
    assert survey(path) == (payloads, [])


@every_sample
def test_it_is_recognised_by_content_under_any_name(sample, path):
    for container in CONTAINERS:
        path = path.rename(path.with_name("data" + container.suffix))
        with opened(path) as source:
            assert source.form == sample.form


@every_sample
def test_its_folder_opens_with_its_companions_there(sample, path, payloads):
    container = container_of(sample.form)
    path = path.rename(path.with_name("train" + container.suffix))
    for companion in list(container.companions(path)):
        if not companion.exists():
            companion.write_bytes(b"\x08\x01")
            assert is_named_like_side_file(companion)
    with Dataset.open([path.parent]) as dataset:
        dataset.index()
        assert dataset.paths == [path]
        assert len(dataset) == len(payloads)


@every_sample
def test_records_are_read_in_any_order_from_any_thread(path, payloads):
    numbers = random.Random(0).choices(range(len(payloads)), k=200)
    with opened(path) as source, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(source.read, numbers)) == [payloads[number] for number in numbers]


@every_sample
def test_batches_give_exactly_the_range_asked_for(path, payloads):
    start = len(payloads) // 3
    stop = len(payloads) - start
    with opened(path) as source:
        batches = list(source.batches(start, stop))
    found = {batch.first + row: batch.payload(row) for batch in batches for row in range(len(batch))}
    assert found == {number: payloads[number] for number in range(start, stop)}


@every_sample
def test_records_have_keys_if_it_says_so(sample, path):
    keys = [key for key, _ in items(path)]
    if container_of(sample.form).keyed:
        assert None not in keys
        assert len(set(keys)) == len(keys)
    else:
        assert set(keys) == {None}


@every_sample
def test_opening_and_reading_change_nothing(path, payloads):
    before = listing(path.parent)
    with curator.open(path) as records:
        assert len(list(records)) == len(payloads)
    survey(path)
    assert listing(path.parent) == before


@every_sample
def test_ranges_can_be_read_in_another_process(path, payloads):
    with Dataset.open([path]) as dataset:
        dataset.index()
        ranges = pickle.loads(pickle.dumps(ranges_of(dataset, dataset.size // 3)))
    found = []
    for each in ranges:
        with each.open() as source:
            found += [source.read(number) for number in range(len(source))]
    assert found == payloads


@every_sample
def test_a_closed_source_can_be_reopened(path, payloads):
    with Dataset.open([path]) as dataset:
        dataset.index()
        dataset.close()
        dataset.close()
        dataset.reopen([0])
        assert [dataset.payload(number) for number in range(len(dataset))] == payloads


@every_sample
def test_a_change_by_another_program_is_noticed(path):
    with Dataset.open([path]) as dataset:
        source = dataset.sources[0]
        assert source.is_unchanged()
        flip(source.files[-1], 20)
        assert not source.is_unchanged()


@samples_where(lambda container: container.holds_many)
@pytest.mark.parametrize("kept", [0.31, 0.62, 0.97])
def test_a_file_that_is_cut_short_never_passes_for_whole(path, payloads, kept):
    file = max(files_of(path), key=lambda file: file.stat().st_size)
    data = file.read_bytes()
    file.write_bytes(data[: int(len(data) * kept)])
    try:
        found, damage = survey(path)
    except CuratorError as refusal:
        assert path.name in str(refusal)
    else:
        assert damage
        assert set(found) <= set(payloads)


@every_sample
def test_a_changed_byte_gives_records_or_a_refusal_and_checksums_catch_it(sample, path, payloads):
    rng = random.Random(0)
    files = files_of(path)
    for _ in range(40):
        file = rng.choice(files)
        offset = rng.randrange(file.stat().st_size)
        flip(file, offset)
        with suppress(CuratorError):
            found, damage = survey(path)
            assert len(found) <= len(payloads) or damage
            if container_of(sample.form).has_checksums:
                assert set(found) <= set(payloads)
                assert found == payloads or damage
        flip(file, offset)


@samples_where(lambda container: container.has_checksums, compression="none")
def test_a_damaged_payload_is_reported_and_never_handed_out(path, payloads):
    victim = payloads[len(payloads) // 4]
    (file,) = [file for file in files_of(path) if victim in file.read_bytes()]
    offset = file.read_bytes().index(victim) + 5
    flip(file, offset)
    found, damage = survey(path)
    assert any(each.file == file and each.offset <= offset < each.end for each in damage)
    assert victim not in found
    assert payloads[-1] in found
    one_by_one = []
    with opened(path) as source:
        for number in range(len(source)):
            with suppress(DamagedRecord):
                one_by_one.append(source.read(number))
    assert one_by_one == found


@writable_samples
def test_a_copy_has_the_same_bytes(sample, path, tmp_path):
    with opened(path) as source, create(tmp_path / "copy", sample.form) as writer:
        for batch in source.batches():
            writer.copy(batch, np.arange(len(batch)))
        assert writer.count == len(source)
    assert contents(tmp_path / "copy") == contents(path)


@writable_samples
def test_a_writer_syncs_every_file(sample, payloads, tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr("sys.platform", "linux")  # There, syncing is `os.fsync`.
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor)))
    sample.write(tmp_path / "data", sample.form, payloads)
    monkeypatch.undo()
    written = {(file.stat().st_ino, file.stat().st_size) for file in files_of(tmp_path / "data")}
    assert written <= {(status.st_ino, status.st_size) for status in synced}


@writable_samples
def test_a_save_changes_only_the_edited_record(sample, path):
    before = items(path)
    names = sorted(listing(path.parent))
    number = len(before) // 2
    edit_and_save(path, relabel(sample, number, 999))
    after = items(path)
    with Dataset.open([path]) as dataset:
        assert dataset.form == sample.form
        assert dataset.decode(after[number][1])[sample.label].values.tolist() == [999]
    assert [at for at, item in enumerate(after) if item != before[at]] == [number]
    assert [key for key, _ in after] == [key for key, _ in before]
    assert sorted(listing(path.parent)) == names


@writable_samples
def test_saving_the_old_value_again_restores_every_byte(sample, path):
    before = contents(path)
    edit_and_save(path, relabel(sample, 0, 999))
    assert contents(path) != before
    edit_and_save(path, relabel(sample, 0, 0))
    assert contents(path) == before


@samples_where(lambda container: container.is_writable and container.holds_many)
def test_a_save_leaves_out_dropped_records(path):
    before = items(path)
    edit_and_save(path, drop([0, 7]))
    assert items(path) == before[1:7] + before[8:]


@samples_where(lambda container: not container.is_writable)
def test_a_format_that_is_only_read_refuses_a_save(sample, path):
    before = listing(path.parent)
    with pytest.raises(SaveAsOnly):
        edit_and_save(path, relabel(sample, 0, 999))
    assert listing(path.parent) == before


@samples_where(lambda container: not container.message)
@targets_where(lambda container: not container.message)
def test_its_payloads_export_to_every_container_that_takes_any(path, payloads, target, tmp_path):
    out = tmp_path / ("out" + target.suffix)
    with curator.open(path) as records:
        records.export(out, format=target.name, allow_loss=True)
    with opened(out) as source:
        assert container_of(source.form) is target
    assert survey(out) == (payloads, [])
    write_with_curator(tmp_path / ("direct" + target.suffix), target.new_form(), payloads)
    assert len(files_of(out)) == len(files_of(tmp_path / ("direct" + target.suffix)))


@pytest.mark.parametrize(
    "own", [each for each in export_containers() if each.message], ids=lambda container: container.name
)
@targets_where(lambda container: True)
def test_one_with_its_own_message_converts_pictures_and_labels_to_every_container(own, target, tmp_path):
    wanted = [(picture(8, 8, number).tolist(), number) for number in range(3)]
    examples = [{"image/encoded": pixels.encode(picture(8, 8, at)), "label": at} for at in range(3)]
    path = write_examples(tmp_path / "first.tfrecord", examples)
    for step, container in enumerate([own, target]):
        with curator.open(path) as records:
            path = tmp_path / str(step) / ("out" + container.suffix)
            records.export(path, format=container.format_name, allow_loss=True)
        with opened(path) as source:
            assert container_of(source.form) is container
    with curator.open(path) as records:
        assert [(item.image.tolist(), item.label) for item in records] == wanted
