import numpy as np
import pytest
from PIL import Image, ImageDraw

from curator.audit import duplicate_groups, fix, run_audit
from curator.audit.duplicates.groups import DuplicateGroups
from curator.jobs import SILENT
from curator.layouts.image import pixels
from tests.support.documents import drop, setting
from tests.support.photographs import COPIES, jpeg, photographs, planted_signatures, tiles

NEAR, EXACT, LEAK = "duplicate-near", "duplicate-exact", "duplicate-leak"


@pytest.fixture(scope="module")
def originals():
    return tiles(photographs())


def records(images):
    return [{"image/encoded": data} for data in images]


def groups(audit, check):
    return [group.tolist() for group in audit.findings.groups(check)]


@pytest.mark.parametrize("kind", COPIES)
def test_copies_are_grouped_with_their_originals_and_nothing_else(opened, originals, kind):
    rng, count = np.random.default_rng(0), len(originals)
    images = [*map(jpeg, originals), *(COPIES[kind](each, rng) for each in originals)]
    found = groups(run_audit(opened(records(images)), checks=[NEAR]), NEAR)
    assert sum(max(group) - min(group) == count for group in found) >= 0.95 * count
    assert sum(len({number % count for number in group}) > 1 for group in found) < 0.01 * count


def test_copies_are_found_across_cells():
    signatures, copies = planted_signatures(8000, 300)
    kin = DuplicateGroups.find(signatures, True, SILENT).near
    assert (kin[:copies] == kin[-copies:]).mean() >= 0.95
    assert len(set(kin[copies:-copies])) == len(kin) - 2 * copies


def test_a_slow_pan_is_not_one_group(opened):
    photo = photographs()[0]
    frames = [jpeg(photo.crop((left, 40, left + 200, 190))) for left in range(0, 300, 4)]
    found = groups(run_audit(opened(records(frames)), checks=[NEAR]), NEAR)
    assert sum(map(len, found)) > 60
    assert max(max(group) - min(group) for group in found) <= 20


def test_small_crops_of_one_face_and_similar_strokes_are_not_copies(found):
    photo, strokes = photographs()[0], []
    crops = [
        photo.crop((170 + x, 70 + y, 280 + x, 180 + y)).resize((48, 48)) for x in (0, 4, 8) for y in (0, 4)
    ]
    for slant in range(4):
        strokes.append(Image.new("RGB", (28, 28)))
        ImageDraw.Draw(strokes[-1]).line((14 + slant, 4, 14, 24), "white", 3)
    images = [*map(pixels.encode, [*crops, crops[0].transpose(0), *strokes]), jpeg(crops[1], 80)]
    assert found(records(images), [NEAR]) == {NEAR: [1, 11]}


@pytest.fixture
def family(opened, originals):
    """Records 0, 2 and 3 are one picture, of which 2 and 3 are the same file and the larger."""
    one = originals[5]
    return opened(
        records([jpeg(one.reduce(2)), jpeg(originals[6]), jpeg(one), jpeg(one), jpeg(originals[9])])
    )


def test_keep_the_best(family):
    audit = run_audit(family)
    assert (groups(audit, NEAR), groups(audit, EXACT)) == ([[2, 3, 0]], [[2, 3]])
    assert fix(family, audit.findings, NEAR, records=[0]).records.tolist() == [0, 3]
    assert fix(family.plus(drop([2])), audit.findings, NEAR).records.tolist() == [0]


def test_dropped_records_leave_their_groups_and_return(family):
    audit = run_audit(family.plus(drop([2])))
    assert (groups(audit, NEAR), groups(audit, EXACT)) == ([[3, 0]], [])
    audit = audit.rechecked(family, [2])
    assert groups(audit, EXACT) == [[2, 3]]
    assert audit.rechecked(family.plus(drop([0])), [0]).findings.counts() == {EXACT: 2}


def test_a_replaced_image_changes_groups(family, originals):
    audit = run_audit(family)
    edited = family.plus(setting([3], {"image/encoded": jpeg(originals[6], 50)}))
    after = audit.rechecked(edited, [3])
    assert (sorted(groups(after, NEAR)), groups(after, EXACT)) == ([[1, 3], [2, 0]], [])
    undone = after.rechecked(family, [3])
    assert (groups(undone, NEAR), groups(undone, EXACT)) == (groups(audit, NEAR), groups(audit, EXACT))


def test_groups_for_splitting_do_not_overlap(family):
    assert [group.tolist() for group in duplicate_groups(family)] == [[2, 3, 0]]
    assert [group.tolist() for group in duplicate_groups(family.plus(drop([0])))] == [[2, 3]]


def test_similar_images_come_first(family):
    audit = run_audit(family)
    assert audit.similar_to(3).tolist() in ([3, 2, 0, 1, 4], [3, 2, 0, 4, 1])


def test_leaks(opened, originals):
    rng = np.random.default_rng(0)
    train = opened(records([*map(jpeg, originals[:10]), COPIES["cropped"](originals[20], rng)]))
    val = opened(
        records([jpeg(originals[3]), jpeg(originals[30]), jpeg(originals[20]), jpeg(originals[7], 40)])
    )
    audit = run_audit(val, checks=[LEAK], against=train)
    said = [(finding.record, finding.message.split()[1]) for finding in audit.findings.of_check(LEAK)]
    assert said == [(0, "3"), (2, "10"), (3, "7")]
    assert audit.rechecked(val.plus(drop([0])), [0, 2]).findings.records(LEAK).tolist() == [2, 3]
