"""Datasets in S3, against moto's server."""

import itertools
import json
import sys

import pytest

import curator as api
from curator.document.edits_file import read_edits
from curator.errors import Cancelled, CuratorError
from curator.export import Plan, export
from curator.jobs import Progress
from curator.opening import open_document
from curator.remote import locate, paths
from curator.remote.blocks import BLOCK_BYTES
from tests.support.clusters import files_in
from tests.support.datasets import datum, mtcnn_record, write_examples, write_lmdb

SPLITTING = ("--shuffle", "--split", "train=0.75,val=0.25", "--shards", 2)


@pytest.fixture
def url(bucket, shards):
    return bucket.put_folder(shards)


@pytest.fixture
def large(tmp_path):
    """Four blocks and a part."""
    return write_examples(tmp_path / "large", [mtcnn_record(seed) for seed in range(4)] * 160).read_bytes()


@pytest.mark.parametrize("ending", ["", "/", "/pets-*", "/pets@6"])
def test_a_folder_a_glob_and_a_shard_count_name_the_same_set(curator, url, shards, ending):
    assert curator("show", url + ending, "--index", 47, "--json") == curator(
        "show", shards, "--index", 47, "--json"
    )


def test_stats_and_findings_are_those_of_the_files(curator, url, shards):
    assert curator("stats", url, "--json") == curator("stats", shards, "--json")
    found = curator("check", url, "--json", status=1)
    assert (
        json.loads(found)["findings"] == json.loads(curator("check", shards, "--json", status=1))["findings"]
    )


def test_a_label_map_beside_the_shards_is_found(curator, bucket, tmp_path):
    bucket.put("set/label_map.pbtxt", b"item { id: 1 name: 'tabby' }")
    box = {f"image/object/bbox/{name}": 0.5 for name in ("xmin", "ymin", "xmax", "ymax")}
    record = {**box, "image/object/class/label": 1, "image/width": 9, "image/height": 9}
    url = bucket.put("set/train", write_examples(tmp_path / "train", [record]).read_bytes())
    assert json.loads(curator("show", url, "--json"))["boxes"][0]["name"] == "tabby"


def test_a_compressed_shard_is_read(curator, bucket, tmp_path):
    path = write_examples(tmp_path / "crops", map(mtcnn_record, range(9)), "gzip")
    assert curator("stats", bucket.put("crops", path.read_bytes()), "--json") == curator(
        "stats", path, "--json"
    )


def test_a_listing_of_several_pages_is_whole(bucket, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "3")
    names = [bucket.put(f"set/{number}", b"") for number in range(8)]
    assert sorted(map(str, locate(f"{bucket.url}/set").iterdir())) == names
    assert sum(method == "GET" for method, *_ in bucket.gate.requests) >= 3


@pytest.mark.parametrize("plan", [(), SPLITTING, ("--format", "voc")], ids=["copy", "split", "folder"])
def test_an_export_from_bucket_to_bucket_has_the_local_bytes(curator, bucket, shards, edits, tmp_path, plan):
    url = bucket.put_folder(shards, "data")
    curator("export", url, "--edits", edits, *plan, "-o", f"{bucket.url}/new/out")
    curator("export", shards, "--edits", edits, *plan, "-o", tmp_path / "new" / "out")
    assert bucket.files("new/") == files_in(tmp_path / "new") != {}


def test_an_export_replaces_nothing_unasked(curator, bucket, url, shards):
    taken = bucket.put("taken", b"mine")
    assert "--overwrite" in curator("export", shards, "-o", taken, status=2)
    first = f"{url}/pets-00000-of-00006"
    assert "one of the sources" in curator("export", url, "-o", first, "--overwrite", status=2)
    assert bucket.get("taken") == b"mine"


def test_a_failed_upload_leaves_nothing(curator, bucket, shards, user_folders):
    bucket.gate.refuses = lambda method, path: method == "PUT" and "val-00001" in path
    bucket.gate.refusal = "403 Forbidden"
    message = curator("export", shards, *SPLITTING, "-o", f"{bucket.url}/out", status=2)
    assert f"Cannot write {bucket.url}/out-val-00001-of-00002" in message
    assert any(method == "PUT" and "train" in path for method, path, _ in bucket.gate.requests)
    assert bucket.keys() == []
    assert not list(user_folders.rglob("out-*"))


def test_an_upload_in_parts_is_whole_or_absent(curator, bucket, tmp_path):
    path = write_examples(tmp_path / "big", [{"noise": bytes(1 << 20)}] * 101)
    puts = itertools.count()
    bucket.gate.refuses = lambda method, path: method == "PUT" and next(puts) == 1
    bucket.gate.refusal = "403 Forbidden"
    assert "Cannot write" in curator("export", path, "-o", f"{bucket.url}/out", status=2)
    assert not bucket.keys()
    assert not bucket.client.list_multipart_uploads(Bucket=bucket.name).get("Uploads")
    curator("export", path, "-o", f"{bucket.url}/out")
    assert bucket.get("out") == path.read_bytes()


def test_a_cancelled_upload_leaves_nothing(bucket, shards):
    progress = Progress(
        cancelled=lambda: any("out-0" in path and m == "PUT" for m, path, _ in bucket.gate.requests)
    )
    with open_document([shards]) as document, pytest.raises(Cancelled):
        export(document.snapshot, locate(f"{bucket.url}/out"), Plan(shards=4), progress)
    assert bucket.keys() == []


def test_a_passing_fault_is_retried(curator, bucket, url, shards):
    turns = itertools.count()
    bucket.gate.refuses = lambda method, path: next(turns) in (0, 1, 5)
    assert curator("stats", url, "--json") == curator("stats", shards, "--json")
    assert next(turns) > 5


def test_a_lasting_fault_is_told_and_costs_no_edit(bucket, large, tmp_path):
    (edits := tmp_path / "edits.jsonl").write_text('{"record": 0, "op": "drop"}')
    with open_document([bucket.put("large", large)]) as document:
        document.apply(read_edits(edits, document.snapshot))
        with bucket.gate.interrupted(), pytest.raises(CuratorError, match=f"Cannot read {bucket.url}/large"):
            export(document.snapshot, tmp_path / "out", Plan())
        assert not (tmp_path / "out").exists()
        assert export(document.snapshot, tmp_path / "out", Plan()).files == {tmp_path / "out": 639}


def test_an_object_that_changes_is_noticed(bucket, large):
    with open_document([bucket.put("large", large)]) as document:
        bucket.put("large", large[::-1])
        with pytest.raises(CuratorError, match="large: it has changed since it was opened"):
            document.dataset.index()


def test_cached_blocks_serve_their_own_version_only(curator, bucket, tmp_path):
    def label():
        bucket.gate.requests.clear()
        return json.loads(curator("show", f"{bucket.url}/one", "--json"))["label"]

    for seed, expected in enumerate((1, -2)):
        data = write_examples(tmp_path / "one", [mtcnn_record(seed)]).read_bytes()
        bucket.put("one", data)
        assert (label(), bucket.fetched("one")) == (expected, len(data))
        assert (label(), bucket.fetched("one")) == (expected, 0)


def test_the_block_cache_keeps_to_its_limit(curator, bucket, large, user_folders, monkeypatch):
    monkeypatch.setenv("CURATOR_BLOCK_CACHE_MIB", "2")
    assert json.loads(curator("stats", bucket.put("large", large), "--json"))["records"] == 640
    assert 0 < sum(file.stat().st_size for file in user_folders.rglob("blocks/*")) <= 2 * BLOCK_BYTES


def test_a_remote_source_cannot_be_saved_in_place(bucket, url):
    records, before = api.open(url), bucket.files("set/")
    records.take([0]).drop()
    with pytest.raises(CuratorError, match="Save it under a new name"):
        records.save()
    assert bucket.files("set/") == before


def test_refusals_name_the_cause(curator, bucket, tmp_path):
    database = bucket.put_folder(write_lmdb(tmp_path / "db", [datum()]), "db")
    for path, cause in {
        f"{bucket.url}/absent": "does not exist",
        "s3://no-such-bucket/train": "does not exist",
        "s3://key:hunter2@bucket/train": "Leave credentials",
        "ftp://127.0.0.1/train": "not ftp://",
        database: "Download it",
    }.items():
        message = curator("info", path, status=2)
        assert cause in message
        assert "hunter2" not in message


@pytest.mark.parametrize(("scheme", "module", "extra"), [("s3", "s3fs", "s3"), ("gs", "gcsfs.core", "gcs")])
def test_the_missing_extra_is_named(curator, monkeypatch, scheme, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"record-curator[{extra}]" in curator("info", f"{scheme}://unopened/train", status=2)


def records_at(curator, url):
    return json.loads(curator("info", url, "--json"))["records"]


@pytest.mark.parametrize("options", [("--dry-run",), (), ("--shard-size", "1MB")])
def test_a_missing_bucket_is_refused_before_any_work(curator, bucket, shards, user_folders, options):
    message = curator("export", shards, *options, "-o", "s3://no-such-bucket/out", status=2)
    assert "there is no bucket “no-such-bucket”" in message
    assert not list(user_folders.rglob("uploads"))


def test_a_final_slash_means_a_folder(curator, bucket, shards):
    url = bucket.put_folder(shards, "both")
    bucket.put("both", b"")
    assert records_at(curator, url) == records_at(curator, f"{url}/") == 48
    bucket.put("both", (shards / "pets-00000-of-00006").read_bytes())
    assert (records_at(curator, url), records_at(curator, f"{url}/")) == (8, 48)
    assert "names a folder" in curator("export", shards, "-o", f"{bucket.url}/dir/", status=2)
    assert not bucket.keys("dir")


def test_doubled_slashes_are_kept_where_the_key_has_them(curator, bucket, shards):
    bucket.put_folder(shards, "a/")
    bucket.put("a/pets-00000-of-00006", b"")
    assert records_at(curator, f"{bucket.url}/a//pets-00000-of-00006") == 8
    assert records_at(curator, f"{bucket.url}/a//pets-*") == 48
    bucket.put_folder(shards, "b")
    assert records_at(curator, f"{bucket.url}/b//pets@6") == 48


def test_a_folder_may_look_like_a_pattern(curator, bucket, shards):
    assert records_at(curator, bucket.put_folder(shards, "set [1]") + "/pets-*") == 48
    bucket.put("set 2/pets-00000-of-00006", (shards / "pets-00000-of-00006").read_bytes())
    assert records_at(curator, f"{bucket.url}/set [23]/pets-*") == 8


def test_the_requester_can_pay(curator, bucket, url, monkeypatch):
    monkeypatch.setenv("CURATOR_REQUESTER_PAYS", "1")
    bucket.gate.requires = lambda environ: environ.get("HTTP_X_AMZ_REQUEST_PAYER") == "requester"
    assert records_at(curator, url) == 48
    curator("export", url, "-o", f"{bucket.url}/out")


def test_stale_credentials_can_be_left_out(curator, bucket, shards, monkeypatch):
    data = (shards / "pets-00000-of-00006").read_bytes()
    bucket.client.put_object(Bucket=bucket.name, Key="public", Body=data, ACL="public-read")
    bucket.gate.requires = lambda environ: "HTTP_AUTHORIZATION" not in environ
    bucket.gate.refusal = "403 Forbidden"
    assert "CURATOR_ANONYMOUS=1" in curator("info", f"{bucket.url}/public", status=2)
    monkeypatch.setenv("CURATOR_ANONYMOUS", "1")
    paths._store.cache_clear()
    assert records_at(curator, f"{bucket.url}/public") == 8
