"""Sources that are stored in different ways are not read as one dataset."""

import pytest

import curator
from curator.document.merging import merge_snapshots
from curator.errors import CuratorError
from curator.opening import open_document
from tests.dataset.test_confirming import BARE, BOXED, EMPTY, IN_PIXELS, MARKED, PLAIN
from tests.support.datasets import mtcnn_record, write_examples

POINTS = "image/object/keypoint/"
PIXEL_POINTS = MARKED | {POINTS + axis: [32 * value for value in MARKED[POINTS + axis]] for axis in "xy"}
THREE_POINTS = BOXED | {POINTS + axis: [0.1, 0.2, 0.15] for axis in "xy"}
CROP = mtcnn_record(0, side=12)

MISFITS = {
    "boxes in pixels": (BOXED, IN_PIXELS),
    "landmarks in pixels": (MARKED, PIXEL_POINTS),
    "3 landmarks": (MARKED, THREE_POINTS),
    "24×24": (CROP, mtcnn_record(0, side=24)),
    "roi-fractions": (CROP, CROP | {"image/roi": [0.25, 0.25, 0.75, 0.75]}),
    "“owl”": (BOXED, BOXED | {"image/object/class/text": ["owl"]}),
    "class 0": (BOXED, BOXED | {"image/object/class/label": [0]}),
    "fit": (PLAIN | {"bbox": [20.0, 12.0, 30.0, 22.0]}, PLAIN | {"bbox": [20.0, 12.0, 10.0, 10.0]}),
    "“rect”": (PLAIN | {"bbox": [2.0, 2.0, 9.0, 9.0]}, PLAIN | {"rect": [2.0, 2.0, 9.0, 9.0]}),
}


def shards(folder, records, each=12):
    return [write_examples(folder / f"t-{at:02}", [record] * each) for at, record in enumerate(records)]


@pytest.mark.parametrize("difference", MISFITS)
def test_two_paths_that_do_not_fit_are_refused_on_opening(tmp_path, difference):
    with pytest.raises(CuratorError, match=f"cannot be one dataset.*{difference}"):
        open_document(shards(tmp_path, MISFITS[difference]))


@pytest.mark.parametrize("difference", MISFITS)
def test_one_misfit_among_many_shards_is_refused_when_it_matters(tmp_path, difference):
    usual, odd = MISFITS[difference]
    shards(tmp_path / "set", [usual] * 2 + [odd] + [usual] * 11)
    uses = [lambda d: d.filter("record > 0"), lambda d: d.export(tmp_path / "out"), lambda d: d[35]]
    for use in uses:
        with curator.open(tmp_path / "set") as data, pytest.raises(CuratorError, match="t-02"):
            use(data)


@pytest.mark.parametrize("difference", MISFITS)
def test_misfits_are_not_merged(tmp_path, difference):
    one, other = shards(tmp_path, MISFITS[difference])
    with open_document([one]) as first, open_document([other]) as second, pytest.raises(CuratorError):
        merge_snapshots([(first.snapshot, None), (second.snapshot, None)])


def test_landmarks_that_begin_late_in_each_source_are_compared(tmp_path):
    for name, late in (("a", MARKED), ("b", PIXEL_POINTS)):
        write_examples(tmp_path / "set" / name, [BOXED] * 120 + [late] * 2 + [BOXED])
    with curator.open(tmp_path / "set") as data, pytest.raises(CuratorError, match="landmarks in pixels"):
        data.export(tmp_path / "out", mirror=True)


def test_label_maps_beside_each_source_must_agree(tmp_path):
    for name in ("cat", "owl"):
        write_examples(tmp_path / name / "d", [PLAIN | {"label": 0}])
        (tmp_path / name / "labels.txt").write_text(f"{name}\ndog\n")
    with pytest.raises(CuratorError, match="class 0 is “cat”"):
        open_document([tmp_path / "cat" / "d", tmp_path / "owl" / "d"])


def test_shards_that_merely_lack_something_or_have_a_faulty_record_fit(tmp_path):
    paths = shards(tmp_path, [BARE, EMPTY, BOXED, MARKED], each=2)
    paths.append(write_examples(tmp_path / "faulty", [IN_PIXELS, BOXED]))
    with curator.open(paths) as data:
        assert len(data.filter("boxes = 1")) == 6


def test_a_merge_reads_what_only_a_later_part_has(tmp_path):
    one, other = shards(tmp_path, [BARE, MARKED], each=1)
    with open_document([one]) as first, open_document([other]) as second:
        whole, _ = merge_snapshots([(first.snapshot, None), (second.snapshot, None)])
        assert whole.frame(1).annotation.points.shape == (1, 5, 2)


def test_a_layout_file_is_obeyed_and_the_conflict_is_named(tmp_path):
    (file := tmp_path / "mine.toml").write_text(
        'version = 1\nname = "mine"\n[image]\nfeature = "image/encoded"'
    )
    with open_document(shards(tmp_path, MISFITS["24×24"]), file) as document:
        assert "24×24" in document.layout.gaps[0]
