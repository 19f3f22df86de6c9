import os
import random
from contextlib import closing

import lmdb
import pytest

import curator
from curator.containers import Form, create, open_source
from curator.dataset import Dataset
from curator.errors import CuratorError, Remedy
from tests.support.datasets import datum, write_lmdb, write_lmdb_with_named_database
from tests.support.refusals import refused_with
from tests.support.sources import items, listing, survey
from tests.support.systems import IS_WINDOWS

_new_format = pytest.param(1, marks=pytest.mark.skipif(IS_WINDOWS, reason="LMDB 1.0 cannot write under Wine"))
each_version = pytest.mark.parametrize("version", [0, _new_format])


def written_by_lmdb(path, entries, folder=True):
    with lmdb.open(str(path), subdir=folder, lock=False) as database, database.begin(write=True) as writing:
        writing.cursor().putmulti(entries.items())
    return path


@pytest.mark.parametrize("folder", [True, False])
@pytest.mark.parametrize("count", [0, 1, 300, 17_000])
def test_lmdb_and_we_read_each_other(tmp_path, folder, count):
    rng = random.Random(count)
    most = 9000 if count < 1000 else 9
    entries = {rng.randbytes(rng.randint(1, 30)): rng.randbytes(rng.randrange(most)) for _ in range(count)}
    assert items(written_by_lmdb(tmp_path / "theirs", entries, folder)) == sorted(entries.items())
    with create(tmp_path / "ours", Form("lmdb", folder=folder)) as writer:
        for key in sorted(entries):
            writer.write(entries[key], key)
    with lmdb.open(str(tmp_path / "ours"), subdir=folder, readonly=True) as ours, ours.begin() as reading:
        assert dict(reading.cursor()) == entries


@each_version
@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_lmdb_after_overwrites_and_deletions(tmp_path, version, seed):
    rng = random.Random(seed)
    keys = [rng.randbytes(rng.choice([1, 8, 9, 511])) for _ in range(500)]
    with lmdb.open(str(tmp_path), map_size=1 << 27, sync=False, lib_version=version) as database:
        for _ in range(seed + 4):
            with database.begin(write=True) as writing:
                for key in rng.sample(keys, 200):
                    value = rng.randbytes(rng.randrange(rng.choice([1, 50, 3000, 20_000])))
                    writing.delete(key) if rng.random() < 0.3 else writing.put(key, value)
                expected = list(writing.cursor())
    assert items(tmp_path) == expected
    assert survey(tmp_path)[1] == []


def test_a_corrupt_page_costs_only_its_entries(tmp_path):
    values = [b"%0500d" % number for number in range(100)]
    file = write_lmdb(tmp_path / "db", values) / "data.mdb"
    data = bytearray(file.read_bytes())
    node = data.index(b"00000050" + values[50]) - 8
    data[node : node + 4] = b"\xff" * 4
    file.write_bytes(data)
    sound, (damage,) = survey(file)
    assert damage.offset <= node < damage.end
    assert {values[0], values[99]} <= set(sound) <= set(values) - {values[50]}


def test_a_database_of_only_named_databases_is_refused(tmp_path):
    with lmdb.open(str(tmp_path), max_dbs=1) as database:
        database.open_db(b"images")
    with pytest.raises(CuratorError, match=r"no records.*named database “images”"):
        open_source(tmp_path)


@each_version
def test_a_named_database_costs_no_records_and_is_no_damage(tmp_path, version):
    path = write_lmdb_with_named_database(tmp_path / "db", version)
    assert survey(path) == ([datum(number) for number in range(200)], [])
    with closing(open_source(path)) as source, closing(open_source(path)) as from_cache:
        source.index()
        from_cache.restore_index(source.index_buffers(0, 200))
        assert source.unread == from_cache.unread == ["the named database “meta”"]


def test_a_named_database_is_not_lost_in_silence(tmp_path):
    path = write_lmdb_with_named_database(tmp_path / "db")
    before = listing(tmp_path)
    with curator.open(path) as records:
        records.take(0).relabel(5)
        with pytest.raises(CuratorError, match="would lose the named database “meta”"):
            records.save()
        with refused_with(Remedy.ALLOW_LOSS, "“meta” of db"):
            records.export(tmp_path / "copy")
        assert listing(tmp_path) == before
        report = records.export(tmp_path / "copy", allow_loss=True)
    assert "Lost: the named database “meta” of db." in report.notes
    assert len(items(tmp_path / "copy")) == 200


def test_a_key_with_several_values_costs_no_other_records(tmp_path):
    file = written_by_lmdb(tmp_path, {b"a": b"1", b"b": b"several", b"c": b"3"}) / "data.mdb"
    data = bytearray(file.read_bytes())
    data[data.index(b"bseveral") - 4] = 4  # The node's flags: py-lmdb cannot write these in a main database.
    file.write_bytes(data)
    with Dataset.open([tmp_path]) as dataset:
        assert dataset.verify() == (2, [])
        assert "several values of the key “b”" in dataset.sources[0].unread[0]


@each_version
def test_a_file_may_end_before_free_pages_but_not_before_used_ones(tmp_path, version):
    short_files = 0
    for seed in range(12):
        rng = random.Random(seed)
        path = tmp_path / str(seed)
        with lmdb.open(str(path), map_size=1 << 24, sync=False, lib_version=version) as database:
            for batch in range(3):
                with database.begin(write=True) as writing:
                    keys = [b"%08d" % (batch * 20 + number) for number in range(20)]
                    for key in keys:
                        writing.put(key, rng.randbytes(9000))
                    for key in keys[-rng.randint(1, 4) :]:
                        writing.delete(key)
                    expected = list(writing.cursor())
            declared_size = (database.info()["last_pgno"] + 1) * database.stat()["psize"]
        size = (path / "data.mdb").stat().st_size
        short_files += size < declared_size
        assert items(path) == expected
        assert survey(path)[1] == []
        os.truncate(path / "data.mdb", min(size, declared_size) // 2)
        with pytest.raises(CuratorError, match="cut short"):
            open_source(path)
    assert short_files or IS_WINDOWS  # There LMDB gives the file the size of the whole map.


def test_a_read_only_database_opens_twice_and_nothing_is_written(tmp_path):
    path = write_lmdb(tmp_path / "db", [b"a", b"b"])
    before = listing(tmp_path)
    (path / "data.mdb").chmod(0o444)
    with closing(open_source(path / "data.mdb")) as first:
        assert items(path) == [(b"00000000", b"a"), (b"00000001", b"b")]
        first.index()
        assert (first.path, first.read(1)) == (path, b"b")
    assert listing(tmp_path) == before


def test_entries_that_are_not_datums_are_kept(tmp_path):
    entries = {b"0": datum(0), b"1": datum(1), b"size": b"2", b"zfill": b"8"}
    with Dataset.open([written_by_lmdb(tmp_path / "db", entries)]) as dataset:
        assert dataset.message.name == "datum"
        assert [dataset.payload(number) for number in range(len(dataset))] == list(entries.values())
        assert list(dataset.decode(dataset.payload(2))) == ["payload"]


@pytest.mark.parametrize(("size", "cause"), [(0, "empty"), (100, "not a whole LMDB"), (20_000, "cut short")])
def test_a_cut_off_database_is_refused(tmp_path, size, cause):
    path = write_lmdb(tmp_path / "db", [bytes(5000)] * 20)
    os.truncate(path / "data.mdb", size)
    with pytest.raises(CuratorError, match=f"data.mdb.*{cause}"):
        open_source(path)


def test_a_database_that_shrinks_while_open_does_not_kill_the_process(tmp_path):
    path = write_lmdb(tmp_path / "db", [bytes(5000)] * 20)
    with closing(open_source(path)) as source:
        source.index()
        os.truncate(path / "data.mdb", 8192)
        with pytest.raises(CuratorError, match="cut short since"):
            source.read(19)


def test_an_lfs_pointer_in_the_place_of_the_data_is_named(tmp_path):
    (tmp_path / "data.mdb").write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(CuratorError, match="LFS"):
        open_source(tmp_path)


def test_a_new_database_is_no_larger_than_its_pages(tmp_path):
    assert (write_lmdb(tmp_path / "db", [b"small"]) / "data.mdb").stat().st_size <= 4 * 16384


def test_the_map_grows(tmp_path):
    assert len(items(write_lmdb(tmp_path / "db", [bytes(1 << 20)] * 40))) == 40


def test_keys_out_of_order_are_refused(tmp_path):
    with pytest.raises(CuratorError, match="out of order"), create(tmp_path / "db", Form("lmdb")) as writer:
        writer.write(b"", b"b")
        writer.write(b"", b"a")


@pytest.mark.parametrize("version", [0, 1])
def test_corrupt_leaves_read_together_as_they_do_one_by_one(tmp_path, monkeypatch, version):
    chance = random.Random(version)
    with (
        lmdb.open(str(tmp_path), lib_version=version, lock=False) as database,
        database.begin(write=True) as writing,
    ):
        for number in range(300):
            writing.put(b"%d" % number, chance.randbytes(chance.choice([0, 7, 90, 90, 90, 300] * 9 + [5000])))
    file = tmp_path / "data.mdb"
    sound = file.read_bytes()
    with closing(open_source(tmp_path)) as source:
        groups = list(source._tree.leaves())
    assert [len(each.spans) for each in groups] == [300]
    entry_starts = [offset - 8 for offset, _ in groups[0].spans.tolist()]

    def indexed():
        with closing(open_source(tmp_path)) as source:
            source.index()
            return source.index_buffers(0, len(source)), source.damage

    damaged = 0
    for _ in range(150):
        data = bytearray(sound)
        near = chance.choice(
            [chance.choice(entry_starts) - 4, chance.randrange(2, len(sound) // 4096) * 4096]
        )
        data[near + chance.randrange(24)] = chance.choice([0, 1, 2, 16, 255])
        file.write_bytes(data)
        together = indexed()
        with monkeypatch.context() as patch:
            patch.setattr("curator.containers.lmdb_pages.read_usual_leaves", lambda *_: None)
            assert together == indexed()
        damaged += bool(together[1])
    assert 0 < damaged < 150
