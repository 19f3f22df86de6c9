import os
import random
import shutil
import tracemalloc
from contextlib import closing

import pytest

from curator.containers import container_named, open_source
from curator.errors import CuratorError
from curator.wire import varint
from tests.support.leveldb import write_leveldb
from tests.support.sources import flip, items, listing, survey

VALUES = [bytes([number]) * 300 for number in range(6)]


@pytest.fixture
def plyvel():
    return pytest.importorskip("plyvel")


@pytest.fixture
def small(tmp_path):
    return write_leveldb(tmp_path / "db", VALUES[:4], VALUES[4:])


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_leveldb_after_writes_deletions_and_compactions(plyvel, tmp_path, seed):
    rng, path = random.Random(seed), tmp_path / "db"
    options = {"compression": rng.choice(["snappy", None]), "write_buffer_size": 1 << rng.choice([16, 22])}
    keys = [b"", *(b"key" * rng.randrange(3) + rng.randbytes(rng.randrange(4)) for _ in range(300))]
    for _ in range(rng.randint(1, 3)):
        with plyvel.DB(str(path), create_if_missing=True, bloom_filter_bits=seed % 2 * 8, **options) as db:
            for _ in range(30):
                with db.write_batch() as batch:
                    for key in rng.sample(keys, rng.randrange(40)):
                        size = rng.choice([0, 9, 9, 200, 200, 2000, 20_000])
                        value = rng.randbytes(rng.randint(0, size)) * 2
                        batch.delete(key) if rng.random() < 0.3 else batch.put(key, value)
                if rng.random() < 0.04:
                    db.compact_range()
            expected = list(db)
    before = listing(path)
    assert items(path) == expected
    assert survey(path)[1] == []
    assert listing(path) == before


@pytest.mark.parametrize("compression", [0, 1, 2])
@pytest.mark.parametrize("size", [3, 300, 30_000])
def test_reads_plain_snappy_and_zstd_blocks(tmp_path, compression, size):
    values = [bytes([number]) * size for number in range(4)]
    assert survey(write_leveldb(tmp_path / "db", values, [b"log"], compression)) == ([*values, b"log"], [])


def test_any_of_its_files_opens_it_and_it_has_no_writer(small):
    (small / "000003.ldb").rename(small / "000003.sst")
    for file in small.iterdir():
        with closing(open_source(file)) as source:
            assert (source.path, source.form.container, source.verify()) == (small, "leveldb", (6, []))
    assert not container_named("leveldb").is_writable


def test_left_over_files_are_ignored(small, tmp_path):
    stale = write_leveldb(tmp_path / "stale", [b"old"] * 9, [b"old"] * 9)
    shutil.copy(stale / "000003.ldb", small / "000009.ldb")
    shutil.copy(stale / "000004.log", small / "000001.log")
    assert survey(small) == (VALUES, [])


@pytest.mark.parametrize(
    ("name", "harm", "kept", "reason"),
    [
        ("000003.ldb", lambda file: flip(file, 50), VALUES[4:], "checksum"),
        ("000003.ldb", lambda file: os.truncate(file, 500), VALUES[4:], "cut short"),
        ("000003.ldb", os.unlink, VALUES[4:], "missing"),
        ("000004.log", lambda file: flip(file, 50), VALUES[:4], "checksum"),
        ("000004.log", lambda file: os.truncate(file, 500), VALUES[:4], "cut short"),
    ],
)
def test_a_damaged_file_does_not_cost_the_others(small, name, harm, kept, reason):
    harm(small / name)
    sound, (damage,) = survey(small)
    assert (sound, damage.file) == (kept, small / name)
    assert reason in damage.reason


@pytest.mark.parametrize("harm", [lambda file: flip(file, 9), os.unlink])
def test_a_lost_manifest_is_refused(small, harm):
    harm(small / "MANIFEST-000002")
    with pytest.raises(CuratorError, match="MANIFEST-000002"):
        open_source(small)


def test_a_block_may_not_inflate_past_the_limit(tmp_path):
    def overstate(data):
        return varint(3 << 30) + data[2:] if b"\xee" in data[:30] and len(data) > 200 else data

    path = write_leveldb(tmp_path / "db", [b"\xee" * 9000], [b"kept"], 1, overstate)
    sound, (damage,) = survey(path)
    assert sound == [b"kept"]
    assert "past the limit" in damage.reason


def test_values_are_not_held_in_memory(plyvel, tmp_path):
    with plyvel.DB(str(tmp_path / "db"), create_if_missing=True, write_buffer_size=12 << 20) as db:
        for number in range(200):
            db.put(b"%08d" % number, bytes(100_000))
    tracemalloc.start()
    with closing(open_source(tmp_path / "db")) as source:
        source.index()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert (len(source), source.read(199)) == (200, bytes(100_000))
    assert peak < 3 << 20
