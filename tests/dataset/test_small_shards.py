"""Many small shards share the scan's jobs and batches."""

from dataclasses import replace

from curator.dataset.columns import scan_columns
from curator.dataset.confirming import confirmed_columns
from curator.jobs.executors import Inline
from curator.opening import open_document
from tests.support.columns import plain
from tests.support.datasets import detection_record, write_examples


class CountingJobs:
    def __init__(self):
        self.jobs = 0

    def map(self, job, items, progress):
        self.jobs += len(items)
        return Inline().map(job, items, progress)


def spoil_last_record(path):
    data = bytearray(path.read_bytes())
    data[-10] ^= 0xFF
    path.write_bytes(data)


def test_they_give_the_columns_of_one_file_with_the_same_records(tmp_path):
    records = [detection_record(seed, [(1, 1, 5, 5)] * (seed % 3), (16, 8)) for seed in range(128)]
    shards = [write_examples(tmp_path / f"part-{at:03}", records[at : at + 2]) for at in range(0, 128, 2)]
    whole = write_examples(tmp_path / "whole", records)
    spoil_last_record(shards[-1])
    spoil_last_record(whole)
    executor = CountingJobs()
    with open_document(shards) as sharded, open_document([whole]) as single:
        columns = scan_columns(sharded.dataset, sharded.layout, executor=executor)
        assert plain(columns) == plain(scan_columns(single.dataset, sharded.layout))
    assert executor.jobs == 16
    assert columns.records["intact"].to_pylist() == [True] * 127 + [False]
    assert columns.records["source"].to_pylist() == [path.name for path in shards for _ in range(2)]
    assert [each.file for each in columns.damage] == [shards[-1]]


def test_new_class_names_need_no_scan(tmp_path):
    records = [detection_record(seed) for seed in range(3)]
    executor = CountingJobs()
    with open_document([write_examples(tmp_path / "data", records)]) as document:
        layout = confirmed_columns(document.dataset, document.layout, executor=executor).layout
        renamed = replace(layout, objects=replace(layout.objects, names={**layout.objects.names, 99: "new"}))
        assert confirmed_columns(document.dataset, renamed, executor=executor).layout == renamed
    assert executor.jobs == 1
