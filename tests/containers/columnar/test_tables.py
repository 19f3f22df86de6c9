"""Reading and saving Parquet and Arrow files. pyarrow is the judge."""

import datetime
import decimal

import pyarrow as pa
import pytest
from pyarrow import parquet as pq

import curator
from curator.containers.files import FileStream
from curator.dataset.columns import scan_columns
from curator.dataset.columns.decoded import decode_columns
from curator.errors import CuratorError
from curator.opening import open_document
from tests.support import tables
from tests.support.columns import plain
from tests.support.datasets import detection_record, write_examples
from tests.support.sources import items, survey
from tests.support.tables import PLAIN_IMAGES

WRITINGS = {
    "plain": ("a.parquet", PLAIN_IMAGES),
    "small pages": ("a.parquet", {**PLAIN_IMAGES, "data_page_size": 1, "write_batch_size": 1}),
    "second version": ("a.parquet", {**PLAIN_IMAGES, "data_page_version": "2.0"}),
    "checksums": ("a.parquet", {**PLAIN_IMAGES, "write_page_checksum": True}),
    "zstd": ("a.parquet", {"compression": "zstd", "use_compliant_nested_type": False}),
    "stream": ("a.arrow", {}),
    "lz4 stream": ("a.arrow", {"compression": "lz4"}),
    "feather": ("a.feather", {}),
}
each_file = pytest.mark.parametrize("name", ["a.parquet", "a.arrow", "a.feather"])


@pytest.fixture(params=WRITINGS)
def write(request, tmp_path):
    name, options = WRITINGS[request.param]
    return lambda table: tables.write(tmp_path / name, table, **options)


def with_gaps():
    """A row without an image, one without bytes, one without objects, and nulls inside lists."""
    table = tables.detection_table(9)
    rows = table.to_pylist()
    rows[1]["image"] = None
    rows[2]["image"]["bytes"] = None
    rows[4]["objects"]["id"][0] = None
    rows[4]["objects"]["bbox"][1][2] = None
    rows[5]["objects"] = None
    rows[6]["width"] = None
    rows[8]["objects"]["category"] = None
    return pa.Table.from_pylist(rows, table.schema)


def odd_columns(count):
    """Values that Python or float32 would change on the way."""
    numbers = range(count)
    return {
        "time": pa.array([1_700_000_000_123_456_789 + at for at in numbers], pa.timestamp("ns", "UTC")),
        "day": pa.array([datetime.date(2020, 1, 1 + at) for at in numbers]),
        "price": pa.array([decimal.Decimal("1.10")] * count),
        "hash": pa.array([2**64 - 1 - at for at in numbers], pa.uint64()),
        "score": pa.array([0.1 + at for at in numbers]),
        "half": pa.array([0.5] * count).cast(pa.float16()),
        "flag": pa.array([(True, None, False)[at % 3] for at in numbers]),
        "grade": pa.DictionaryArray.from_arrays(
            [2 - at % 2 for at in numbers], ["z", "y", "x"], ordered=True
        ),
        "tags": pa.array([([("k", 1)], None, [])[at % 3] for at in numbers], pa.map_(pa.string(), pa.int8())),
        "note": pa.array([("é\x01", "", None)[at % 3] for at in numbers], pa.large_string()),
        "nothing": pa.nulls(count),
    }


def with_odd_columns(table):
    for name, column in odd_columns(len(table)).items():
        table = table.append_column(name, column)
    return table


def test_rows_read_as_pyarrow_reads_them(write):
    table = with_gaps()
    path = write(table)
    with open_document([path]) as document:
        records = [document.dataset.decode(payload) for _, payload in items(path)]
    images = [record["image/bytes"].values[0] if "image/bytes" in record else None for record in records]
    assert images == [row["image"] and row["image"]["bytes"] for row in table.to_pylist()]
    assert records[0]["objects/bbox"].values.tolist() == [2.5, 1, 20, 30.25, 30.5, 1, 20, 30.25]
    assert records[4]["objects/id"].values.tolist() == [-1, 41]
    assert len(records[3]["objects/id"]) == 0
    assert "objects/id" not in records[5]


def test_a_save_keeps_types_nulls_metadata_and_groups(write):
    path = write(with_odd_columns(with_gaps()))
    before = tables.read(path)
    with curator.open(path) as records:
        for number in (0, 4):
            with records.edit(number) as editor:
                editor.move_box(0, [10, 10, 40, 30])
        records.filter("record = 7").drop()
        records.save()
    after = tables.read(path)
    assert after.schema.equals(before.schema, check_metadata=True)
    assert tables.group_sizes(path) == [3, 3, 2]
    kept = pa.concat_tables([before[:7], before[8:]])
    expected = kept["objects"].to_pylist()
    expected[0]["bbox"][0] = expected[4]["bbox"][0] = [10, 10, 30, 20]
    assert after["objects"].to_pylist() == expected
    assert after.drop_columns("objects").equals(kept.drop_columns("objects"))
    assert after["grade"].chunk(0).dictionary == before["grade"].chunk(0).dictionary


def test_a_save_keeps_each_column_s_codec_and_the_footer_s_own_keys(tmp_path):
    path = tmp_path / "a.parquet"
    table = tables.detection_table()
    settings = {"compression": {"width": "gzip", "image.path": "zstd"}, "use_dictionary": ["height"]}
    with pq.ParquetWriter(path, table.schema, **settings) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"origin": "camera"})

    def storage():
        footer = pq.read_metadata(path)
        chunks = [footer.row_group(0).column(at) for at in range(footer.num_columns)]
        return [(each.path_in_schema, each.compression, each.has_dictionary_page) for each in chunks]

    before = storage()
    with curator.open(path) as records:
        records.filter("record = 1").drop()
        records.save()
    assert storage() == before
    assert pq.read_metadata(path).metadata[b"origin"] == b"camera"


@each_file
def test_undo_crosses_a_save(tmp_path, name):
    path = tables.write(tmp_path / name, with_odd_columns(with_gaps()))
    before = tables.read(path)
    with curator.open(path) as records:
        with records.edit(4) as editor:
            editor.delete([0])
        records.save()
        assert tables.read(path)["objects"][4]["id"].as_py() == [41]
        records.undo()
        records.save()
    assert tables.read(path).equals(before)


def test_objects_in_a_list_of_structs_are_added_and_deleted_with_their_outlines(tmp_path):
    def thing(left, outline, note):
        return {"bbox": [left, 2.0, 9.0, 30.0], "label": 1, "segmentation": outline, "note": note}

    things = [thing(20.0, [[1.0] * 6], "a"), thing(40.0, [[2.0] * 6, [3.0] * 8], None), thing(60.0, None, "")]
    rows = [{"image": tables.photo(at), "things": own} for at, own in enumerate([things, [], things[:1]])]
    path = tables.write(tmp_path / "a.parquet", pa.Table.from_pylist(rows))
    with curator.open(path) as records:
        with records.edit(0) as editor:
            editor.delete([0])
        with records.edit(1) as editor:
            editor.add_box([1, 2, 4, 8], 5)
        with records.edit(2) as editor:
            editor.delete([0])
        records.save()
    first, second, third = tables.read(path)["things"].to_pylist()
    assert first == things[1:]
    assert [(each["bbox"], each["label"]) for each in second] == [([1, 2, 3, 6], 5)]
    assert third == []


@pytest.mark.parametrize(
    ("feature", "values", "reason"),
    [
        ("width", [2**40], "cannot hold"),
        ("width", [1, 2], "one value"),
        ("objects/bbox", [1.0, 2.0, 3.0], "cannot be divided"),
        ("image/path", [b"\xff"], "cannot hold"),
        ("new", [1], "no column"),
    ],
)
def test_what_a_column_cannot_hold_is_refused_at_once(tmp_path, feature, values, reason):
    path = tables.write(tmp_path / "a.parquet", tables.detection_table())
    with curator.open(path) as records, pytest.raises(CuratorError, match=reason):
        records.filter("record = 0").set(feature, values)


@pytest.mark.parametrize("sizes", [["width", "height"], []])
def test_the_scan_gives_what_decoding_each_row_gives(write, sizes):
    table = with_odd_columns(with_gaps()).drop_columns({"width", "height"}.difference(sizes))
    outlines = [[[[1.0] * 6, [2.0] * 8], []], None, [None], [[[None, 1.0]]]]
    table = table.append_column("outline", pa.array([outlines[at % 4] for at in range(len(table))]))
    path = write(table)
    with open_document([path]) as document:
        dataset = document.dataset
        scanned = scan_columns(dataset, document.layout)
        numbers = scanned.records["record"].to_numpy()
        decoded = decode_columns(numbers, map(dataset.payload, numbers), dataset.message, document.layout)
    assert any(scanned.records["vectorised"].to_pylist())
    found = plain(scanned)
    expected = plain(decoded.with_class_names(document.layout))
    if sizes and scanned.records["image_bytes"].null_count > 2:  # The images were left unread.
        for name in ("image_bytes", "image_format", "channels"):
            del found[0][name], expected[0][name]
    assert found == expected


def test_the_scan_does_not_read_the_images(write, monkeypatch):
    table = tables.detection_table(6)
    images = [{"bytes": tables.photo(at, (400, 300)), "path": None} for at in range(len(table))]
    path = write(table.set_column(0, "image", pa.array(images, tables.IMAGE)))
    sizes = []
    read_at = FileStream.read_at
    with open_document([path]) as document:
        if getattr(document.dataset.form.options, "codec", None):
            pytest.skip("A compressed record batch can only be read whole.")
        document.dataset.index()
        monkeypatch.setattr(FileStream, "read_at", lambda *call: sizes.append(call[2]) or read_at(*call))
        columns = scan_columns(document.dataset, document.layout)
    assert len(columns.tables[1]) == 9
    footer_bytes = 1 << 16  # pyarrow reads so much of a Parquet file's end.
    assert 0 < sum(sizes) < footer_bytes + path.stat().st_size / 20


def test_a_damaged_row_group_costs_only_its_rows(tmp_path):
    path = tables.write(tmp_path / "a.parquet", tables.detection_table())
    whole, _ = survey(path)
    start = pq.read_metadata(path).row_group(1).column(2).data_page_offset
    data = bytearray(path.read_bytes())
    data[start : start + 8] = b"\xff" * 8
    path.write_bytes(data)
    found, damage = survey(path)
    assert found == whole[:3] + whole[6:]
    assert [each.offset <= start < each.end for each in damage] == [True]
    with curator.open(path) as records:
        records.export(tmp_path / "copy.parquet", skip_damaged=True)
    assert survey(tmp_path / "copy.parquet") == (found, [])


def test_a_wrong_length_costs_only_its_page(tmp_path):
    path = tables.write(tmp_path / "a.parquet", tables.detection_table(), **WRITINGS["small pages"][1])
    whole, _ = survey(path)
    data = bytearray(path.read_bytes())
    data[data.rindex(len(tables.photo(1)).to_bytes(4, "little") + tables.photo(1))] ^= 1
    path.write_bytes(data)
    found, damage = survey(path)
    assert found == whole[:1] + whole[2:]
    assert damage


def test_a_stream_is_read_on_after_a_corrupt_header_and_up_to_a_cut(tmp_path):
    path = tables.write(tmp_path / "a.arrow", tables.detection_table(12))
    whole, _ = survey(path)
    data = bytearray(path.read_bytes())
    reader = pa.BufferReader(bytes(data))
    ends = [pa.ipc.read_message(reader) and reader.tell() for _ in range(5)]
    data[ends[1]] = 0
    path.write_bytes(data[: ends[4] - 100])
    found, damage = survey(path)
    assert found == whole[:3] + whole[6:9]
    assert [each.offset for each in damage] == [ends[1], ends[3]]


def test_a_parquet_file_without_its_footer_is_refused_by_name(tmp_path):
    path = tables.write(tmp_path / "a.parquet", tables.detection_table())
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(CuratorError, match=r"a\.parquet .* cut short"):
        curator.open(path)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (pa.table([[1], [2]], ["a", "a"]), "Two of its columns"),
        (pa.table({"a": pa.array([[1]], pa.list_view(pa.int8()))}), "list_view"),
    ],
)
def test_columns_that_rows_cannot_stand_for_are_refused(tmp_path, table, reason):
    with pytest.raises(CuratorError, match=reason):
        curator.open(tables.write(tmp_path / "a.arrow", table))


def test_shards_with_other_columns_or_classes_are_not_joined(tmp_path):
    first = tables.write(tmp_path / "a.parquet", tables.detection_table())
    narrow = tables.write(tmp_path / "b.parquet", tables.detection_table().drop_columns("width"))
    renamed = tables.write(tmp_path / "c.parquet", tables.detection_table(names=["dog", "cat", "bird"]))
    with pytest.raises(CuratorError, match="differ in the column “width”"):
        open_document([first, narrow])
    with pytest.raises(CuratorError, match="class 0 of “objects/category” is “cat”"):
        open_document([first, renamed])


@pytest.mark.parametrize("pattern", ["", "*"])
@pytest.mark.parametrize(("format_", "name"), [("tfrecord", "train.tfrecord"), ("webdataset", "00000.tar")])
def test_a_table_beside_other_records_is_passed_over(tmp_path, tmp_path_factory, format_, name, pattern):
    shard = tmp_path / name
    with curator.open(
        write_examples(tmp_path_factory.mktemp("source") / "a", [detection_record()])
    ) as records:
        records.export(shard, format=format_)
    tables.write(tmp_path / "statistics.parquet", pa.table({"count": [1]}))
    (tmp_path / "broken.parquet").write_bytes(b"PAR1 and no more")
    with open_document([tmp_path / pattern]) as document:
        assert document.dataset.paths == [shard]


def test_tensorflow_datasets_column_of_examples_holds_the_payloads(tmp_path):
    examples = [
        payload for _, payload in items(write_examples(tmp_path / "a", map(detection_record, range(3))))
    ]
    path = tmp_path / "pets-train.parquet-00000-of-00001"
    pq.write_table(pa.table({"data": examples}), path)
    with curator.open(path) as records:
        with records.edit(1) as editor:
            editor.delete([0])
        records.save()
    saved = tables.read(path)["data"].to_pylist()
    assert [new == old for new, old in zip(saved, examples, strict=True)] == [True, False, True]
    with open_document([path]) as document:
        assert len(document.snapshot.frame(1).annotation.boxes) == 1
