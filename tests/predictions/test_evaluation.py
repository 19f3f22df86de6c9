"""mAP, with pycocotools as the judge."""

import numpy as np
import pytest

import curator
from tests.predictions.sets import CLASSES, write_faulty, write_results, write_set


def random_case(seed):
    """Coarse boxes and confidences, so that ties and IoUs of exactly one half are common."""
    rng = np.random.default_rng(seed)
    ids = rng.choice(200, 5, replace=False).tolist()

    def placed():
        box = [*(rng.integers(0, 4, 2) * 10).tolist(), *(rng.integers(2, 7, 2) * 10).tolist()]
        return int(rng.choice(ids)), int(rng.choice(list(CLASSES), p=[0.7, 0.25, 0.05])), box

    labels = [(*placed(), int(rng.random() < 0.15)) for _ in range(30)]
    results = [(*placed(), int(rng.integers(1, 11)) / 10) for _ in range(900 if seed % 4 == 0 else 60)]
    return ids, labels, results


@pytest.mark.parametrize("seed", range(12))
def test_map_is_that_of_pycocotools(tmp_path, seed):
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    ids, labels, results = random_case(seed)
    truth = write_set(tmp_path, labels, ids)
    predictions = write_results(tmp_path, results)
    known = COCO(str(truth))
    judge = COCOeval(known, known.loadRes(str(predictions)), "bbox")
    judge.evaluate()
    judge.accumulate()
    judge.summarize()
    with curator.open(truth) as records:
        records.use_predictions(predictions)
        result = records.evaluate()
    assert [result.map, result.map50, result.map75] == pytest.approx(judge.stats[:3], abs=1e-9)


def test_counts_and_confusions(tmp_path):
    truth, predictions = write_faulty(tmp_path)
    with curator.open(truth) as records:
        records.use_predictions(predictions)
        result = records.evaluate()
        assert records.filter("record > 3").evaluate().map == 1
    counts = {each.name: (each.true_positives, each.false_positives, each.misses) for each in result.classes}
    assert counts == {"bird": (0, 0, 2), "cat": (12, 0, 0), "dog": (9, 3, 1)}
    assert result.confusions[0, 2].tolist() == [1]
