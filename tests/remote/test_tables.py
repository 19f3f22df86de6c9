"""Parquet files in a bucket and on a web server."""

import json

import pyarrow as pa

from tests.support import tables
from tests.support.buckets import serving
from tests.support.servers import website


def write_shard(path, count, size):
    table = tables.detection_table(count)
    images = pa.array([{"bytes": tables.photo(0, size), "path": None}] * count, tables.IMAGE)
    return tables.write(path, table.set_column(0, "image", images), count // 2, **tables.PLAIN_IMAGES)


def test_a_repository_on_a_web_server_reads_as_its_files_do(curator, tmp_path):
    for number in range(2):
        write_shard(tmp_path / f"site/pets/data/train-0000{number}-of-00002.parquet", 4, tables.SIZE)
    with serving(website(tmp_path / "site")) as server:
        for command in (["stats"], ["show", "--index", 6]):
            remote = json.loads(curator(*command, f"{server.url}/pets", "--json"))
            local = json.loads(curator(*command, tmp_path / "site/pets", "--json"))
            assert remote["boxes"] == local["boxes"]


def test_a_scan_leaves_most_images_on_the_server(curator, tmp_path):
    path = write_shard(tmp_path / "site/a.parquet", 400, (400, 300))
    with serving(website(path.parent)) as server:
        assert json.loads(curator("stats", f"{server.url}/a.parquet", "--json"))["records"] == 400
        assert sum(size for _, _, size in server.requests) < path.stat().st_size / 3


def test_a_table_in_a_bucket_is_copied_with_its_values(curator, bucket, tmp_path):
    path = write_shard(tmp_path / "a.parquet", 4, tables.SIZE)
    curator("export", bucket.put("set/a.parquet", path.read_bytes()), "-o", tmp_path / "out/copy.parquet")
    assert tables.read(tmp_path / "out/copy.parquet").equals(tables.read(path), check_metadata=True)
