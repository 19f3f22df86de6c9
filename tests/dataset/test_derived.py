"""The reader for messages that are not protobuf, held to the plain one."""

import numpy as np
import pytest

from curator.containers import Batch
from curator.dataset.columns.scanner import Scanner
from curator.messages import encode_example
from curator.messages.example import Example
from curator.opening import open_document
from tests.support.columns import assert_agrees_with_frames
from tests.support.datasets import detection_record, features, mtcnn_record, write_examples


class WithoutWireLayout(Example):
    wire_layout = None


@pytest.mark.parametrize("make_record", [detection_record, mtcnn_record])
def test_it_gives_the_columns_of_the_plain_reader(tmp_path, make_record):
    usual = [make_record(seed) for seed in range(8)]
    with open_document([write_examples(tmp_path / "data", usual)]) as document:
        layout = document.layout
    odd = [{}, {**usual[0], "image/encoded": b""}, {**usual[1], "image/encoded": b"\xff\xd8\xff cut"}]
    odd += [{**usual[2], f"rare/{number}": number} for number in range(80)]
    payloads = [*(encode_example(features(record)) for record in [*usual, *odd]), b"\xff no message"]
    message = WithoutWireLayout()
    numbers = np.arange(len(payloads))

    columns = Scanner(message, layout).scan([Batch.of(0, payloads)], numbers, payloads.__getitem__)

    assert_agrees_with_frames(columns.with_class_names(layout), payloads, message, layout)
    assert all(columns.records["vectorised"].to_pylist()[: len(usual)])
