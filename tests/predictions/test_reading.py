"""Each form of predictions, and those that do not fit."""

import pytest

import curator
from curator.errors import CuratorError
from tests.predictions.sets import CAT, DOG, write_results, write_set


@pytest.fixture
def records(tmp_path):
    labels = [(image, *each) for image in range(1, 9) for each in ((1, CAT), (2, DOG))]
    with curator.open(write_set(tmp_path, labels)) as opened:
        yield opened


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yolo_text_counts_classes_from_zero(records, tmp_path, encoding):
    folder = tmp_path / "run" / "labels"
    folder.mkdir(parents=True)
    for image in range(1, 9):
        lines = "0 0.2 0.21875 0.3 0.3125 0.9\r\n1 0.7 0.625 0.4 0.5 0.8\r\n"
        (folder / f"photo{image}.txt").write_bytes(lines.encode(encoding))
    assert "counts classes from 0" in records.use_predictions(folder.parent)[0]
    assert records.evaluate().map == 1
    (folder / "photo1.txt").write_text("0 0.2 0.2 0.3 0.3\n")
    with pytest.raises(CuratorError, match=r"photo1.txt, line 1: It has 5 values"):
        records.use_predictions(folder)


def test_detection_features(records, tmp_path):
    records.export(tmp_path / "out.tfrecord", allow_loss=True)
    with curator.open(tmp_path / "out.tfrecord") as exported:
        seen = exported.take([0, 1])
        for side, value in {"xmin": 0.05, "ymin": 0.0625, "xmax": 0.35, "ymax": 0.375}.items():
            seen.set(f"image/detection/bbox/{side}", [value])
        seen.set("image/detection/score", [0.75])
        with pytest.raises(CuratorError, match="but 0 of “image/detection/label”"):
            exported.use_predictions("image/detection")
        seen.set("image/detection/label", [1])
        exported.use_predictions("image/detection")
        result = exported.evaluate()
    assert (result.records, [each.ap for each in result.classes]) == (2, [1, 0])


@pytest.mark.parametrize(
    ("results", "cause"),
    [
        ([], "no predictions"),
        ([(99, 1, CAT, 0.9)], "None of its images"),
        ([(1, 1, CAT, 0.9), (99, 1, CAT, 0.9)], "lacks the images of 1 prediction of 2: 99"),
        ([(1, 1, CAT, 0.9), (1, 0, CAT, 0.9)], "lacks the classes"),
        ([(1, 1, CAT, 90)], "not from 0 to 1"),
        ([(1, 1, [0.1, 0.1, 0.5, 0.5], 0.9)], "fractions"),
        ([(1, 1, [100, 60, 180, 140], 0.9)], "outside their images"),
        ([(1, 1, [50, 50, -5, 5], 0.9)], "negative"),
        ([(1, 1, [1, 2, 3], 0.9)], "prediction 1: “bbox”"),
        ([(1, 1, CAT, float("nan"))], "prediction 1"),
    ],
)
def test_misfits_are_refused(records, tmp_path, results, cause):
    with pytest.raises(CuratorError, match=rf"results.json.*{cause}"):
        records.use_predictions(write_results(tmp_path, results))


def test_skipping_names_the_loss(records, tmp_path):
    path = write_results(tmp_path, [(1, 1, CAT, 0.9), (99, 1, CAT, 0.9)])
    assert "left out" in records.use_predictions(path, skip_unmatched=True)[0]
