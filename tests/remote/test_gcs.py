"""Real gcsfs, against a stand-in for Google Cloud Storage."""

import uuid

import pytest

from curator.errors import CuratorError
from curator.remote import locate
from tests.support.buckets import serving
from tests.support.clusters import files_in
from tests.support.servers import CloudStorage


@pytest.fixture
def storage(monkeypatch, shards):
    with serving(store := CloudStorage()) as store.gate:
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", store.gate.url)
        store.url = f"gs://{uuid.uuid4().hex}"
        for name, data in files_in(shards).items():
            store.put(f"data/{name}", data)
        yield store


def test_a_set_that_is_listed_in_pages_is_exported_with_the_local_bytes(curator, storage, shards, tmp_path):
    curator("export", f"{storage.url}/data", "--shuffle", "--shards", 2, "-o", f"{storage.url}/new/out")
    curator("export", shards, "--shuffle", "--shards", 2, "-o", tmp_path / "new" / "out")
    written = {name[4:]: data for name, (_, data) in storage.objects.items() if name.startswith("new/")}
    assert written == files_in(tmp_path / "new") != {}


def test_ranges_are_of_the_generation_that_was_opened(storage):
    storage.put("one", b"0123456789")
    path = locate(f"{storage.url}/one")
    assert path.read_range(2, 5) == b"234"
    storage.put("one", b"9876543210")
    with pytest.raises(CuratorError, match="has changed or gone since it was opened"):
        path.read_range(2, 5)


def test_a_failed_upload_leaves_nothing(curator, storage, shards):
    before = set(storage.objects)
    storage.gate.refuses = lambda method, path: method == "POST" and len(storage.objects) > len(before)
    storage.gate.refusal = "403 Forbidden"
    assert "Cannot write gs://" in curator(
        "export", shards, "--shards", 2, "-o", f"{storage.url}/out", status=2
    )
    assert set(storage.objects) == before


def test_an_object_that_is_unpacked_on_the_way_is_not_called_damaged(curator, storage):
    storage.metadata = {"contentEncoding": "gzip"}
    assert "Content-Encoding: gzip" in curator("info", f"{storage.url}/data", status=2)


def test_an_answer_of_another_length_is_refused(storage):
    storage.put("one", b"01234")
    storage.metadata = {"size": "9"}
    with pytest.raises(CuratorError, match="sent 5 bytes where 9 were asked for"):
        locate(f"{storage.url}/one").read_bytes()


def test_the_requester_can_pay(curator, storage, monkeypatch):
    monkeypatch.setenv("CURATOR_REQUESTER_PAYS", "my-project")
    curator("info", f"{storage.url}/data/")
    assert storage.payers == {"my-project"}
