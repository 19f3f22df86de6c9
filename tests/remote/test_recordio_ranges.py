"""A RecordIO on a web server."""

import random

import curator
from curator.opening import open_document
from curator.remote.blocks import BLOCK_BYTES
from curator.remote.paths import RemotePath
from tests.support import messages, recordio
from tests.support.buckets import serving
from tests.support.servers import website


def test_it_opens_from_its_two_ends_and_exports_true_ranges(tmp_path, monkeypatch):
    noise = random.Random(0).randbytes(40_000)
    monkeypatch.setattr(recordio, "face", lambda number: messages.png() + noise)
    recordio.write_faces(tmp_path / "site" / "train.rec", [number // 50 for number in range(150)])
    fetched = []
    read_range = RemotePath.read_range

    def counting(path, start, stop):
        fetched.append(read_range(path, start, stop))
        return fetched[-1]

    monkeypatch.setattr(RemotePath, "read_range", counting)
    with serving(website(tmp_path / "site")) as server:
        with open_document([f"{server.url}/train.rec"]) as document:
            assert document.snapshot.frame(0).annotation.label == 0
        assert sum(map(len, fetched)) <= 2 * BLOCK_BYTES
        with curator.open(f"{server.url}/train.rec") as records:
            records.export(tmp_path / "train.rec", where="label > 0")
    assert list(recordio.read_faces(tmp_path / "train.rec")) == [1, 2]
    assert (tmp_path / "property").read_text() == "3,112,112"
