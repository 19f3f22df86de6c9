"""Nothing that is written from a dataset replaces or removes a file that the dataset is read from."""

import json
import shutil

import pytest

import curator
from curator.containers import Form, create
from curator.errors import CuratorError
from curator.export import Plan, export, preview
from curator.layouts.store import write_layout
from curator.opening import open_document
from tests.support.datasets import datum, detection_record, write_examples, write_lmdb
from tests.support.documents import tree
from tests.support.systems import needs_symlinks

REFUSAL = "being read"


@pytest.fixture
def source(tmp_path):
    return write_examples(tmp_path / "data" / "train.record", map(detection_record, range(3)))


def assert_refused(tmp_path, records, out, **options):
    before = tree(tmp_path)
    with pytest.raises(CuratorError, match=REFUSAL):
        records.export(out, overwrite=True, **options)
    assert tree(tmp_path) == before


@pytest.mark.parametrize("kind", ["coco", "voc", "yolo"])
def test_a_set_is_not_exported_over_itself(tmp_path, source, exported, kind):
    exported(source, tmp_path / "set", format=kind)
    with curator.open(tmp_path / "set") as records:
        assert_refused(tmp_path, records, tmp_path / "set", format=kind)
        photo = next(path for path in (tmp_path / "set").rglob("*") if path.suffix in (".jpg", ".png"))
        assert_refused(tmp_path, records, photo)


def test_a_dry_run_refuses_the_folder_of_the_annotation_file(tmp_path, source, exported):
    exported(source, tmp_path / "set", format="coco")
    with open_document([next((tmp_path / "set").rglob("*.json"))]) as document:
        folder = document.dataset.named_paths[0].parent
        with pytest.raises(CuratorError, match=REFUSAL):
            preview(document.snapshot, folder, Plan(format="coco", overwrite=True))


def test_the_files_inside_a_folder_are_checked_one_by_one(tmp_path, source, exported):
    exported(source, tmp_path / "set", format="voc")
    with curator.open(tmp_path / "set" / "Annotations") as records:
        assert_refused(tmp_path, records, tmp_path / "set", format="voc")


def test_an_earlier_export_is_not_cleared_away_while_it_is_read(tmp_path, source, exported):
    exported(source, tmp_path / "set", format="voc")
    read = {name: data for name, data in tree(tmp_path / "set").items() if "ImageSets" not in name}
    with curator.open(tmp_path / "set" / "Annotations") as records:
        records.export(tmp_path / "set", format="yolo", overwrite=True)
    assert read.items() <= tree(tmp_path / "set").items()


def test_a_source_is_known_by_any_name(tmp_path, source):
    (tmp_path / "hard").hardlink_to(source)
    names = [tmp_path / "hard", tmp_path / "absent" / ".." / "data" / source.name]
    if source.with_name("TRAIN.record").exists():  # Letter case is ignored here.
        names.append(source.with_name("TRAIN.record"))
    with curator.open(source) as records:
        for name in names:
            assert_refused(tmp_path, records, name, where="record = 0")


@needs_symlinks
def test_a_source_is_known_through_symbolic_links(tmp_path, source):
    (tmp_path / "link").symlink_to(source)
    (tmp_path / "folder").symlink_to(source.parent)
    (tmp_path / "manifest_out.json").symlink_to(source)
    with curator.open(source) as records:
        assert_refused(tmp_path, records, tmp_path / "link")
        assert_refused(tmp_path, records, tmp_path / "folder" / source.name)
        assert_refused(tmp_path, records, tmp_path / "out", manifest=True)


@pytest.mark.parametrize("name", ["label_map.pbtxt", "dataset_info.json", "train.idx", "layout.toml"])
def test_side_files_are_not_replaced(tmp_path, source, name):
    source.with_name("label_map.pbtxt").write_text('item { id: 1 name: "cat" }')
    source.with_name("dataset_info.json").write_text("{}")
    source.with_name("train.idx").write_text("0 1\n")
    with curator.open(source) as records:
        write_layout(source.with_name("layout.toml"), records.layout)
    with curator.open(
        source, source.with_name("layout.toml"), source.with_name("label_map.pbtxt")
    ) as records:
        assert_refused(tmp_path, records, source.with_name(name))


def test_the_label_map_in_use_is_not_replaced_by_a_new_one(tmp_path, source):
    label_map = tmp_path / "label_map_out.pbtxt"
    label_map.write_text('item { id: 1 name: "cat" }\nitem { id: 2 name: "dog" }')
    with curator.open(source, label_map=label_map) as records:
        assert_refused(tmp_path, records, tmp_path / "out", remap_classes={"cat": "dog"})


def test_a_database_keeps_its_own_files(tmp_path):
    database = write_lmdb(tmp_path / "db", map(datum, range(3)))
    (database / "lock.mdb").write_bytes(b"")
    with curator.open(database) as records:
        for name in ("data.mdb", "lock.mdb"):
            assert_refused(tmp_path, records, database / name, format="csv")


def test_photos_that_records_name_are_not_replaced(tmp_path):
    photo = tmp_path / "data" / "photo.jpg"
    source = write_examples(tmp_path / "data" / "paths", [{"path": photo.name, "label": 1}])
    photo.write_bytes(detection_record(0)["image/encoded"])
    shutil.copy(photo, photo.with_name("unused.jpg"))
    with curator.open(source) as records:
        assert records.layout.image.encoding == "path"
        assert_refused(tmp_path, records, photo)
        records.export(photo.with_name("unused.jpg"), overwrite=True)


def test_every_part_of_a_merge_is_protected(tmp_path, source, exported):
    from curator.document.merging import merge_snapshots

    for name in ("one", "two"):
        exported(source, tmp_path / name, format="coco")
    before = tree(tmp_path)
    with open_document([tmp_path / "one"]) as one, open_document([tmp_path / "two"]) as two:
        snapshot, _ = merge_snapshots([(one.snapshot, None), (two.snapshot, None)])
        with pytest.raises(CuratorError, match=REFUSAL):
            export(snapshot, next((tmp_path / "two").rglob("*.json")), Plan(overwrite=True))
    assert tree(tmp_path) == before


@pytest.mark.parametrize(
    "option", ["show --png", "check --html", "check --fix-edits", "export --overwrite -o"]
)
def test_commands_keep_their_output_off_the_set(tmp_path, source, exported, command, option):
    exported(source, tmp_path / "set", format="voc")
    before = tree(tmp_path)
    name, *flags = option.split()
    for folder in ("JPEGImages", "Annotations"):
        assert REFUSAL in command(name, tmp_path / "set", *flags, min((tmp_path / "set" / folder).iterdir()))
    assert tree(tmp_path) == before


def test_an_edits_file_is_not_replaced_by_its_export(tmp_path, source, command):
    edits = tmp_path / "edits.jsonl"
    edits.write_text(json.dumps({"record": 0, "op": "drop"}))
    assert REFUSAL in command("export", source, "--edits", edits, "-o", edits, "--overwrite")
    assert json.loads(edits.read_text())["op"] == "drop"


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs a command line that must be refused, and gives the reason."""
    from curator.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["curator", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        assert exit_.value.code == 2
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize("name", ["protos/person.proto", "protos/name.proto", "common/text.proto"])
def test_a_schema_and_all_that_it_imports_are_inputs(tmp_path, name):
    texts = {
        "protos/person.proto": 'import "name.proto"; message Person { Name name = 1; }',
        "protos/name.proto": 'import "common/text.proto"; message Name { Text first = 1; }',
        "common/text.proto": "message Text { string value = 1; }",
    }
    for each, text in texts.items():
        (tmp_path / each).parent.mkdir(exist_ok=True)
        (tmp_path / each).write_text(f'syntax = "proto3"; {text}')
    with create(tmp_path / "people.tfrecord", Form("tfrecord")) as writer:
        writer.write(b"\x0a\x07\x0a\x05\x0a\x03Ada")
    with curator.open(tmp_path / "people.tfrecord", proto=tmp_path / "protos/person.proto") as records:
        assert_refused(tmp_path, records, tmp_path / name)
