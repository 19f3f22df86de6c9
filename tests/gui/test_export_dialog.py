"""The export dialog's options for each format, its memory, and its counts."""

from tests.gui.test_exporting import exporting
from tests.support.datasets import detection_record, payloads, write_examples


def look_at(ui, out, look, fields=None, **how):
    ui.answer(exporting(ui, out, fields, then="Cancel", look=look, **how)).choose("export")


def test_only_the_options_of_the_format_are_shown(ui, pets, tmp_path):
    names = ("compression", "dialect", "shards", "index_files", "quality", "split")
    shown = []

    def look(dialog):
        shown.append({name for name in names if not dialog.fields.control(name).isHidden()})

    ui.drop(pets)
    for title in ("As the source", "Caffe LMDB", "COCO", "CSV", "Caffe mean"):
        look_at(ui, tmp_path / "out", look, {"Format": title})
    assert shown == [
        {"compression", "shards", "index_files", "quality", "split"},
        {"dialect", "shards", "quality", "split"},
        {"quality", "split"},
        {"split"},
        {"dialect"},
    ]


def test_a_hidden_option_has_no_effect(ui, pets, tmp_path):
    ui.drop(pets)
    fields = {"Compression": "GZIP", "Shards of each split": "2", "Format": "COCO"}
    ui.answer(exporting(ui, tmp_path / "coco", fields)).choose("export")
    assert list((tmp_path / "coco").rglob("*.json"))


def test_the_last_use_comes_back_in_another_launch_without_consents(launch, pets, tmp_path):
    ui = launch()
    ui.drop(pets)
    fields = {"Compression": "GZIP", "Only where": "boxes > 0"}
    ui.answer(exporting(ui, tmp_path / "a" / "set", fields, ["Accept the losses"])).choose("export")
    ui.crash()
    plans = []
    for path in (pets, write_examples(tmp_path / "other" / "x.tfrecord", [detection_record()])):
        ui = launch()
        ui.drop(path)
        look_at(ui, tmp_path / "b", lambda dialog: plans.append(dialog.fields.entered_plan()))
    found = [(plan.compression, plan.where, plan.allow_loss) for plan in plans]
    assert found == [("gzip", "boxes > 0", False), ("gzip", None, False)]


def test_the_preview_counts_by_dataset_split_and_class(ui, tmp_path):
    paths = [
        write_examples(tmp_path / "in" / f"{name}.tfrecord", map(detection_record, range(count)))
        for name, count in (("a", 6), ("b", 2))
    ]
    seen = []
    fields = {"Split": "train=0.75, val=0.25", "Remap or merge": "dog=hound"}
    answer = exporting(
        ui,
        tmp_path / "out" / "set",
        fields,
        ["Merge them into one output"],
        paths,
        look=lambda dialog: seen.extend(dialog.preview.toPlainText().split()),
    )
    ui.answer(answer).choose("export")

    def row(title):
        return seen[seen.index(title) + 1 :][:3]

    assert row("Records") == ["train", "val", "All"]
    assert (row("a.tfrecord")[2], row("b.tfrecord")[2]) == ("6", "2")
    assert row("cat") == row("hound") == ["6", "2", "8"]
    assert len(payloads(next((tmp_path / "out").glob("set-val*")))) == 2
