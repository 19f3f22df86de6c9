"""Fitting predictions to a dataset's records and classes, or refusing them with the cause."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from curator.arrays import Floats, Ints, Mask
from curator.dataset.columns import arrow
from curator.dataset.columns.features import length_column
from curator.document import Document
from curator.document.query import Query, query_for
from curator.errors import CuratorError, Remedy, naming
from curator.jobs import SILENT, Progress
from curator.object_class import Label, ObjectClass
from curator.predictions import formats
from curator.predictions.boxes import Detections, without_noise
from curator.predictions.features import file_names, image_facts, source_ids
from curator.predictions.formats import Listed
from curator.predictions.matching import CONFIDENCE, MATCHING_IOU
from curator.predictions.pairing import pair_records
from curator.predictions.predictions import PREDICTIONS, Predictions
from curator.text import counted, first_few

_UNKNOWN = -1
_STRAY_SHARE = 0.01
"""A detector may now and then name a class that its own dataset never used."""
_OUTSIDE_SHARE = 0.1
_ENOUGH_TO_JUDGE = 10


def load_predictions(
    document: Document,
    paths: Sequence[Path],
    skip_unmatched: bool = False,
    skip_unpredicted: bool = False,
    progress: Progress = SILENT,
) -> Predictions:
    """Read predictions, and attach them to a document."""
    query = query_for(document.snapshot, progress.part(0, 0.5))
    predictions = read_predictions(paths, query, skip_unmatched, skip_unpredicted, progress.part(0.5, 1))
    document.adopt_layout(query.snapshot.layout)
    document.attach({PREDICTIONS: predictions}, document.history.as_saved)
    document.note_inputs(*paths)
    return predictions


def read_predictions(
    paths: Sequence[Path],
    query: Query,
    skip_unmatched: bool = False,
    skip_unpredicted: bool = False,
    progress: Progress = SILENT,
) -> Predictions:
    """Read files of COCO results, YOLO text files or their folder, or the features `image/detection`.

    With `skip_unmatched`, predictions for images or classes that the dataset lacks are left out.
    With `skip_unpredicted`, a record without any prediction is one that the model was not run on.
    """
    if query.snapshot.layout.boxes is None:
        raise CuratorError("Predicted boxes need a dataset whose layout has boxes.")
    if not paths:
        raise CuratorError("No file of predictions was named.")
    first = paths[0]
    title = first.name if len(paths) == 1 else counted(len(paths), "file")
    if len(paths) == 1 and first.as_posix().removesuffix("/*") == formats.FEATURES and not first.exists():
        title = formats.FEATURES
        listed = formats.read_features(query.current(), query.snapshot, progress)
    elif all(path.is_dir() or path.suffix.lower() == ".txt" for path in paths):
        listed = formats.read_yolo(paths, progress)
    else:
        listed = formats.read_coco(paths, progress)
    with naming(title):
        return _fit(title, listed, query, skip_unmatched, skip_unpredicted)


def _fit(
    title: str, listed: Listed, query: Query, skip_unmatched: bool, skip_unpredicted: bool
) -> Predictions:
    if not len(listed.scores):
        raise CuratorError("It holds no predictions.")
    notes: list[str] = []
    found = _find_records(listed, query, notes)
    records, seen = np.split(found, [len(listed.images)])
    strangers = [listed.images[row] for row in np.flatnonzero(records == _UNKNOWN).tolist()]
    _leave_out(strangers, "images", len(records), skip_unmatched, notes)
    classes, codes = _find_classes(listed, query, notes)
    strangers = [str(listed.classes[row]) for row in np.flatnonzero(codes == _UNKNOWN).tolist()]
    _leave_out(
        strangers, "classes", len(codes), skip_unmatched or len(strangers) < _STRAY_SHARE * len(codes), notes
    )

    kept = (records != _UNKNOWN) & (codes != _UNKNOWN)
    if not kept.any():
        raise CuratorError("No prediction is for both an image and a class of this dataset.")
    facts = image_facts(query.current())
    corners = _in_pixels(listed, kept, facts[records[kept], :2])
    detections = Detections(records[kept], corners, codes[kept], listed.scores[kept]).ordered()
    predicted = records[records != _UNKNOWN]
    if listed.seen or skip_unpredicted:
        covered = np.union1d(predicted, seen[seen != _UNKNOWN])
        if unseen := len(facts) - len(covered):
            notes.append(f"Records that the model was not run on are not judged: {unseen:,}.")
    else:
        covered = _covered(listed, predicted, query, notes)
    predictions = Predictions(detections, classes, covered, facts[covered], title, tuple(notes))
    _require_same_numbering(predictions, query)
    return predictions


def _leave_out(strangers: Sequence[Label], noun: str, total: int, may_skip: bool, notes: list[str]) -> None:
    if not strangers:
        return
    names = first_few([str(each)[:60] for each in dict.fromkeys(strangers)], 3)
    if len(strangers) == total:
        raise CuratorError(f"None of its {noun} is in this dataset. It names {names}.")
    problem = (
        f"The dataset lacks the {noun} of {counted(len(strangers), 'prediction')} of {total:,}: {names}."
    )
    if not may_skip:
        raise CuratorError(problem, remedy=Remedy.SKIP_UNMATCHED)
    notes.append(f"{problem} Those were left out.")


def _find_records(listed: Listed, query: Query, notes: list[str]) -> Ints:
    """Find the record of each prediction, and then of each image that is listed as seen.

    They go by whichever of id, file name and stem fits the most images.
    """
    if listed.form == "features":
        return np.array(listed.images, np.int64)
    ids = source_ids(query.current(), query.snapshot)
    names = file_names(query.current(), query.snapshot)
    stems = [name and PurePosixPath(name.replace("\\", "/")).stem for name in names]
    numbers = [stem and (stem.lstrip("0") or "0") for stem in stems]
    ways = [ids, names, stems, numbers] if listed.form == "coco" else [stems, ids]
    if not any(ids):
        ways.append([None if any(names) else str(number) for number in range(len(ids))])
    images = [*listed.images, *listed.seen]
    wanted = set(images)
    keys = max(ways, key=lambda way: len(wanted.intersection(way)))
    if not any(ids) and not any(names):
        notes.append("The records have no ids or file names, so image ids were taken as record numbers.")
    dropped = set(query.snapshot.dropped.tolist())
    found: dict[Label, int] = {}
    for number, key in enumerate(keys):
        if key is None or key not in wanted or (key in found and number in dropped):
            continue
        if key in found and found[key] not in dropped:
            raise CuratorError(
                f"“{key}” could be record {found[key]} or {number}. Open only the split that it is for."
            )
        found[key] = number
    return np.array([found.get(image, _UNKNOWN) for image in images], np.int64)


def _find_classes(listed: Listed, query: Query, notes: list[str]) -> tuple[tuple[ObjectClass, ...], Ints]:
    """Return the model's classes, and each prediction's position among them."""
    layout = query.snapshot.layout
    if not layout.has_object_classes:
        if len(set(listed.classes)) > 1:
            notes.append("The dataset's boxes have no classes, so the model's were not compared.")
        return (ObjectClass(None, None),), np.zeros(len(listed.classes), np.int64)
    seen = query.current().boxes.group_by(["label", "name"], use_threads=False).aggregate([]).to_pylist()
    known = {each["label"]: each["name"] for each in seen if each["label"] is not None}
    known |= layout.objects.names
    given = list(dict.fromkeys(listed.classes))
    if seen and not known and any(isinstance(each, int) for each in given):
        raise CuratorError(
            "Its classes are numbers, but the dataset's have only names.", remedy=Remedy.LABEL_MAP
        )
    ids = sorted(known)
    are_positions = listed.form == "yolo" and bool(ids) and 0 not in known
    if are_positions and 0 not in given and set(given) <= known.keys() and len(ids) in given:
        are_positions = False
    if are_positions:
        notes.append(
            f"YOLO counts classes from 0, so its 0 was taken for the dataset's first class, {ids[0]}."
        )
    by_name = {name: id_ for id_, name in known.items()}
    classes: dict[Label | None, ObjectClass] = {}
    for key in given:
        if not isinstance(key, int):
            if key in by_name or not layout.objects.names:
                classes[key] = ObjectClass(by_name.get(key), key)
        elif are_positions:
            if 0 <= key < len(ids):
                classes[key] = ObjectClass(ids[key], known[ids[key]])
        elif key in known or not layout.objects.names:
            classes[key] = ObjectClass(key, known.get(key))
    positions = {key: position for position, key in enumerate(classes)}
    return tuple(classes.values()), np.array(
        [positions.get(key, _UNKNOWN) for key in listed.classes], np.int64
    )


def _in_pixels(listed: Listed, kept: Mask, sizes: Ints) -> Floats:
    """Return the kept boxes in pixels. Refuse numbers that cannot be meant as the form says."""
    corners = listed.corners
    faults = {
        "a confidence that is not from 0 to 1": ~((listed.scores >= 0) & (listed.scores <= 1)),
        "a coordinate that is no usable number": ~(np.abs(corners) < 1e9).all(axis=1),
        "a negative width or height": (corners[:, 2:] < corners[:, :2]).any(axis=1),
    }
    for fault, is_faulty in faults.items():
        for row in np.flatnonzero(is_faulty)[:1]:
            raise CuratorError(f"A prediction for image {listed.images[row]} has {fault}.")
    corners = corners[kept]
    has_size = (sizes > 1).all(axis=1)
    limits = np.tile(sizes.clip(1), 2)
    if listed.form != "coco":
        corners = without_noise(corners * limits)
    elif not has_size.any():
        raise CuratorError("Its boxes are in pixels, but the sizes of the images are not known.")
    elif corners.max() <= 2:
        raise CuratorError("Its boxes are fractions of the image, but COCO results are in pixels.")
    is_outside = has_size & ((corners < -0.1 * limits) | (corners > 1.1 * limits)).any(axis=1)
    if is_outside.mean() > _OUTSIDE_SHARE:
        meant = "x, y, width and height in this dataset's pixels" if listed.form == "coco" else "fractions"
        raise CuratorError(
            f"{is_outside.mean():.0%} of its boxes reach far outside their images. They must be {meant}."
        )
    return corners


def _covered(listed: Listed, predicted: Ints, query: Query, notes: list[str]) -> Ints:
    """Find the records that the model has seen: those of every split that has a prediction."""
    if listed.form == "features":
        table = query.current().wide_feature(formats.SCORE_FEATURE)
        return np.flatnonzero(arrow.is_valid(table[length_column(formats.SCORE_FEATURE)]))
    splits = query.splits.positions
    covered = np.flatnonzero(np.isin(splits, splits[predicted]))
    if unseen := len(splits) - len(covered):
        notes.append(f"Splits without any prediction are not judged: {counted(unseen, 'record')}.")
    if empty := len(np.setdiff1d(covered, predicted)):
        notes.append(
            f"There is no prediction for {counted(empty, 'record')}, so all boxes there count as missed."
        )
    return covered


def _require_same_numbering(predictions: Predictions, query: Query) -> None:
    """Refuse predictions that find the labelled objects, but nearly always under a shifted class id."""
    pairing = pair_records(predictions, query.current(), query.snapshot).with_confidence(CONFIDENCE)
    overlaps = pairing.overlaps
    is_close = (overlaps.ious >= MATCHING_IOU) & ~overlaps.is_crowd
    ids = np.array([each.id or 0 for each in pairing.classes.classes])
    predicted = ids[pairing.predicted.classes[overlaps.predictions[is_close]]]
    shifts = Counter((predicted - ids[pairing.truth.classes[overlaps.labels[is_close]]]).tolist())
    for shift, count in shifts.most_common(1):
        if (
            shift
            and count >= max(_ENOUGH_TO_JUDGE, 0.8 * shifts.total())
            and len(set(predicted.tolist())) > 1
        ):
            raise CuratorError(
                f"Its classes are numbered otherwise: in {count:,} of {shifts.total():,} boxes "
                f"on a label, the id is {abs(shift)} {'higher' if shift > 0 else 'lower'} than the label's."
            )
