"""WebDataset shards on a web server and in a bucket."""

import json

import pytest

from curator.opening import open_document
from tests.support.buckets import serving
from tests.support.servers import website
from tests.support.tar_shards import face_members, write_faces, write_tar


@pytest.fixture
def folder(tmp_path):
    for shard in range(3):
        write_faces(tmp_path / "site" / "set" / f"{shard:05d}.tar", range(shard * 2, shard * 2 + 2))
    return tmp_path / "site" / "set"


@pytest.mark.parametrize("name", ["set", "set/*.tar", "set/{00000..00002}.tar"])
def test_shards_on_a_server_read_as_their_files_do(curator, folder, name):
    with serving(website(folder.parent)) as server:
        assert curator("stats", f"{server.url}/{name}", "--json") == curator("stats", folder, "--json")


def test_shards_in_a_bucket_are_read_and_their_damage_is_listed(curator, folder, bucket):
    last = folder / "00002.tar"
    last.write_bytes(last.read_bytes().rstrip(b"\0"))
    info = json.loads(curator("info", bucket.put_folder(folder), "--verify", "--json"))
    assert (info["records"], len(info["damage"])) == (5, 1)


def test_opening_fetches_only_the_start_of_the_first_shard(tmp_path):
    members = [each for at in range(60) for each in [*face_members(at), (f"{at:09d}.bin", bytes(100_000))]]
    for name in ("0.tar", "1.tar"):
        write_tar(tmp_path / "site" / name, members)
    with serving(website(tmp_path / "site")) as server:
        with open_document([f"{server.url}/{{0..1}}.tar"]) as document:
            assert len(document.snapshot.frame(0).annotation.boxes) == 1
        fetched = [(path, size) for method, path, size in server.requests if method == "GET"]
    assert sum(size for path, size in fetched if path == "/0.tar") < 2 << 20
    assert sum(size for path, size in fetched if path == "/1.tar") < 1000
