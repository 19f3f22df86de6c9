import gzip
import itertools
import random
import struct
import tracemalloc
import zlib
from contextlib import closing

import numpy as np
import pytest

from curator.containers import DamagedRecord, Form, create, open_source, write_tfrecord
from curator.containers.checksums import masked_crc
from curator.containers.source import MAX_RECORD_BYTES
from curator.containers.tfrecord import MAX_INFLATED_GAP, frame
from curator.containers.tfrecord_lengths import follow_lengths
from curator.errors import CuratorError
from tests.support.datasets import payloads
from tests.support.sources import flip, survey

TF_NAMES = {"none": "", "gzip": "GZIP", "zlib": "ZLIB"}
PACK = {"none": bytes, "gzip": gzip.compress, "zlib": zlib.compress}


def random_payloads(seed, count=30, sizes=(0, 1, 13, 300, 5000)):
    rng = random.Random(seed)
    return [rng.randbytes(rng.randint(0, rng.choice(sizes))) for _ in range(count)]


def framed(records):
    return b"".join(map(frame, records))


def header(size):
    length = struct.pack("<Q", size)
    return length + masked_crc(length)


def read_by_tensorflow(tf, path, compression):
    return list(tf.data.TFRecordDataset(str(path), TF_NAMES[compression]).as_numpy_iterator())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data"


@pytest.mark.parametrize("compression", TF_NAMES)
@pytest.mark.parametrize("seed", range(4))
def test_tensorflow_and_we_read_each_other(tf, path, compression, seed):
    records = random_payloads(seed, count=seed * 40)
    with tf.io.TFRecordWriter(str(path), TF_NAMES[compression]) as writer:
        for record in records:
            writer.write(record)
    theirs = path.read_bytes()
    assert survey(path) == (records, [])
    write_tfrecord(path, records, compression)
    assert read_by_tensorflow(tf, path, compression) == records
    assert compression != "none" or path.read_bytes() == theirs


@pytest.mark.parametrize("compression", TF_NAMES)
def test_records_across_blocks_and_chunks_are_read_in_any_order(path, compression):
    rng = random.Random(1)
    sizes = [(1 << 20) - 22, 9, (3 << 20) - 40, 0, 5 << 20, *[700] * 3000, 70_000]
    records = [(rng.randbytes(251) * (size // 251 + 1))[:size] for size in sizes]
    write_tfrecord(path, records, compression)
    assert survey(path) == (records, [])
    with closing(open_source(path)) as source:
        source.index()
        assert source.form == Form("tfrecord", compression)
        for number in [*rng.sample(range(len(records)), 40), 4, 3, 2, 1, 0]:
            assert source.read(number) == records[number]


@pytest.mark.parametrize("seed", range(3))
def test_gzip_members_may_end_anywhere(tf, path, seed):
    records = random_payloads(seed)
    data = framed(records)
    cuts = [0, *sorted(random.Random(seed).choices(range(len(data)), k=5)), len(data)]
    path.write_bytes(b"".join(gzip.compress(data[a:b]) for a, b in itertools.pairwise(cuts)))
    assert payloads(path) == read_by_tensorflow(tf, path, "gzip") == records


@pytest.mark.parametrize(("size", "start"), [(559_903, "1f8b08"), (40_056, "789c"), (376, "7801")])
def test_a_length_may_spell_a_compression_signature(path, size, start):
    write_tfrecord(path, [b"x" * size, b"y"])
    assert path.read_bytes().hex().startswith(start)
    assert payloads(path) == [b"x" * size, b"y"]


@pytest.mark.parametrize("compression", TF_NAMES)
@pytest.mark.parametrize("seed", range(25))
def test_a_flipped_bit_costs_one_record(path, seed, compression):
    rng, records = random.Random(seed), random_payloads(seed, 8, (20, 40_000))
    victim = seed % 8
    start, size = len(framed(records[:victim])), len(frame(records[victim]))
    data = bytearray(framed(records))
    data[start + rng.randrange(rng.choice([12, size]))] ^= 1 << rng.randrange(8)
    path.write_bytes(PACK[compression](data))
    sound, damage = survey(path)
    assert sound == records[:victim] + records[victim + 1 :]
    assert [(stretch.offset, stretch.end) for stretch in damage] == [(start, start + size)]


def test_a_bad_payload_keeps_its_number(path):
    write_tfrecord(path, [b"one", b"two", b"three"])
    flip(path, 19 + 13)
    with closing(open_source(path)) as source:
        source.index()
        assert source.read(2) == b"three"
        with pytest.raises(DamagedRecord, match="byte 19"):
            source.read(1)


@pytest.mark.parametrize("lost", [1, 30, 190])
def test_bytes_missing_from_a_record_cost_only_that_record(path, lost):
    records = [bytes([number + 65]) * 200 for number in range(4)]
    data = framed(records)
    path.write_bytes(data[:230] + data[230 + lost :])
    sound, damage = survey(path)
    assert (sound, len(damage)) == ([records[0], *records[2:]], 1)


@pytest.mark.parametrize("compression", TF_NAMES)
def test_a_cut_off_file_keeps_what_precedes_the_cut(path, compression):
    records = [random.Random(number).randbytes(500) for number in range(10)]
    data = PACK[compression](framed(records))
    for cut in range(700, len(data), 371):
        path.write_bytes(data[:cut])
        sound, (damage,) = survey(path)
        assert sound == records[: len(sound)]
        assert len(sound) >= cut // 516 - 1
        assert "cut short" in damage.reason


@pytest.mark.parametrize("compression", TF_NAMES)
@pytest.mark.parametrize("size", [MAX_RECORD_BYTES + 1, 1 << 40, (1 << 64) - 1])
def test_an_over_long_record_costs_only_itself_and_no_memory(path, size, compression):
    path.write_bytes(PACK[compression](frame(b"before") + header(size) + b"stub" + frame(b"after")))
    tracemalloc.start()
    sound, (damage,) = survey(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sound == [b"before", b"after"]
    assert "past the limit of 1 GiB" in damage.reason
    assert peak < 8 << 20


def test_a_bad_payload_before_a_cut_off_tail(path):
    path.write_bytes(framed([b"sound", b"spoilt", b"cut off"])[:-3])
    flip(path, 21 + 13)
    sound, (damage,) = survey(path)
    assert (sound, damage.offset, damage.end) == ([b"sound"], 21, path.stat().st_size)


def test_a_record_that_really_is_over_long_is_stepped_over(path):
    with path.open("wb") as file:
        file.write(header(MAX_RECORD_BYTES + 1) + frame(b"inside"))
        file.seek(MAX_RECORD_BYTES + 17)
        file.write(frame(b"after"))
    assert survey(path)[0] == [b"after"]


def test_inflating_stops_at_its_limit(path):
    zeros = gzip.compress(bytes(MAX_INFLATED_GAP // 4), 1) * 40
    path.write_bytes(gzip.compress(frame(b"kept")) + zeros)
    sound, (damage,) = survey(path)
    assert sound == [b"kept"]
    assert "limit" in damage.reason
    assert damage.end < 2 * MAX_INFLATED_GAP
    path.write_bytes(gzip.compress(header(1 << 33)) + zeros)
    with pytest.raises(CuratorError, match="past the limit"):
        survey(path)


@pytest.mark.parametrize(("old", "new"), [(b"\r\n", b"\n"), (b"\n", b"\r\n")])
def test_converted_line_endings_are_named(path, old, new):
    path.write_bytes(framed([b"one\r\ntwo\r\n" * 2, b"intact", b"three\r\n", b"last"]).replace(old, new))
    sound, damage = survey(path)
    assert sound == [b"intact", b"last"]
    assert all("line endings" in stretch.reason for stretch in damage)


def test_other_damage_is_not_blamed_on_line_endings(path):
    write_tfrecord(path, [b"\n\n\n\nabc"] * 3)
    flip(path, 24)
    assert "line endings" not in survey(path)[1][0].reason


def test_copying_rows_keeps_their_bytes(path, tmp_path):
    records, rows = random_payloads(5), [0, 1, 2, 7, 20, 21]
    write_tfrecord(path, records)
    with closing(open_source(path)) as source, create(tmp_path / "copy", source.form) as writer:
        source.index()
        writer.copy(next(source.batches()), np.array(rows))
    assert (tmp_path / "copy").read_bytes() == framed(records[row] for row in rows)


def test_a_file_that_shrinks_while_open_is_refused(path):
    write_tfrecord(path, [b"x" * 100] * 3)
    with closing(open_source(path)) as source:
        source.index()
        path.write_bytes(b"")
        with pytest.raises(CuratorError, match="cut short since"):
            source.read(2)


@pytest.mark.parametrize("seed", range(12))
def test_lengths_are_followed_in_lanes_as_they_are_one_by_one(seed):
    """Payloads may hold frames themselves, be far longer or shorter than expected, or be damaged."""
    chance = random.Random(seed)
    odd_ones = [[], [frame(b"inner") * 5], [bytes(30_000)], [b""] * 400][seed % 4]
    kinds = [chance.randbytes(size) for size in range(40)] + [bytes(30)] * 9
    contents = chance.choices(kinds, k=6000)
    for _ in range(seed):
        at = chance.randrange(len(contents))
        contents[at:at] = odd_ones if len(odd_ones) > 1 else odd_ones * 20
    block = bytearray(b"".join(map(frame, contents)))
    offsets = np.cumsum([0, *(len(each) + 16 for each in contents[:-1])]).tolist()
    assert follow_lengths(block, 20).tolist() == offsets
    assert follow_lengths(block[: offsets[-9] + 11], 20).tolist() == offsets[:-9]
    bad = chance.randrange(len(offsets))
    block[offsets[bad] + chance.randrange(12)] ^= 1 << chance.randrange(8)
    assert follow_lengths(block, 20).tolist() == offsets[:bad]
