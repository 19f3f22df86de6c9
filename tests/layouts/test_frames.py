import numpy as np
import pytest

from curator.errors import CuratorError
from curator.layouts import Frame, Layout
from curator.layouts.image import pixels
from curator.layouts.image.image_edits import mirror
from curator.layouts.layout import ImageSpec
from curator.messages import Feature
from tests.support.datasets import features, picture
from tests.support.layouts import detected, editor_of, listed, result

PICTURES = [picture(40, 20, seed) for seed in range(3)]
PNGS = [pixels.encode(each) for each in PICTURES]


def by_step(make, steps):
    return Feature.of_steps([make(step) for step in steps])


def steps_of(record, name):
    return [step.values.tolist() for step in record[name].split_steps()]


def video():
    """Three frames. The regions skip the second, and hold two boxes at the third."""
    edges = {"xmin": 0.125, "ymin": 0.25, "xmax": 0.5, "ymax": 0.75}
    return {
        "image/encoded": by_step(Feature.of_bytes, [[png] for png in PNGS]),
        "image/timestamp": by_step(Feature.of_ints, [[0], [10], [20]]),
        "region/timestamp": by_step(Feature.of_ints, [[0], [20]]),
        "region/num_regions": by_step(Feature.of_ints, [[0], [2]]),
        "region/label/string": by_step(Feature.of_bytes, [[], ["cat", "dog"]]),
        "region/track/index": by_step(Feature.of_ints, [[], [7, 8]]),
        **{f"region/bbox/{n}": by_step(Feature.of_floats, [[], [v, v]]) for n, v in edges.items()},
    }


def test_regions_are_matched_to_frames_by_time():
    layout = detected([video()])
    frames = [Frame(layout, features(video()), number) for number in range(3)]
    assert layout.name == "mediapipe"
    assert [frame.annotation.names for frame in frames] == [(), (), ("cat", "dog")]
    assert all(np.array_equal(frame.image.pixels(), PICTURES[frame.number]) for frame in frames)


def test_an_edit_changes_its_own_step_alone():
    editor = editor_of(video(), frame=0)
    editor.add_box([10, 5, 20, 10], "owl")
    editor = editor_of(result(editor), editor.layout, frame=2)
    editor.delete([0])
    record = result(editor)
    assert steps_of(record, "region/bbox/xmin") == [[0.25], [0.125]]
    assert steps_of(record, "region/label/string") == [[b"owl"], [b"dog"]]
    assert steps_of(record, "region/track/index") == [[0], [8]]
    assert steps_of(record, "region/num_regions") == [[1], [1]]
    assert steps_of(record, "region/timestamp") == [[0], [20]]


def test_a_frame_with_no_region_step_takes_no_box():
    editor = editor_of(video(), frame=1)
    editor.add_box([10, 5, 20, 10], "owl")
    with pytest.raises(CuratorError, match="no region step"):
        result(editor)


def test_one_frame_of_a_video_is_mirrored():
    editor = editor_of(video(), frame=2)
    mirror(editor)
    assert listed(result(editor), "image/encoded")[:2] == PNGS[:2]
    assert steps_of(result(editor), "region/bbox/xmin") == [[], [0.5, 0.5]]


def test_images_in_one_list_each_have_their_box_and_label():
    record = {"images": PNGS, "boxes": [1.0, 2, 9, 9, 3, 4, 9, 9, 5, 6, 9, 9], "labels": [7, 8, 9]}
    editor = editor_of(record, frame=1)
    assert (editor.annotation.boxes.tolist(), editor.annotation.label) == ([[3, 4, 9, 9]], 8)
    editor.move_box(0, [3, 4, 20, 9])
    editor.set_label(0)
    assert listed(result(editor), "boxes") == [1, 2, 9, 9, 3, 4, 20, 9, 5, 6, 9, 9]
    assert listed(result(editor), "labels") == [7, 0, 9]


def test_images_that_share_a_box_are_not_mirrored_alone():
    with pytest.raises(CuratorError, match="share their objects"):
        mirror(editor_of({"images": PNGS, "bbox": [1.0, 2, 9, 9]}))


def test_images_in_several_features_are_picked_by_name():
    record = features({"left": PNGS[0], "right": PNGS[1]})
    frames = [Frame(detected([record]), record, number) for number in range(2)]
    assert {frame.title: frame.image.content for frame in frames} == {"left": PNGS[0], "right": PNGS[1]}


def test_the_frames_of_a_sequence_divide_its_features_once(monkeypatch):
    record = {"frames": Feature.of_steps([Feature.of_bytes([b"%d" % step]) for step in range(50)])}
    split_steps = Feature.split_steps
    divided = []
    monkeypatch.setattr(Feature, "split_steps", lambda feature: divided.append(1) or split_steps(feature))
    frames = Frame(Layout("test", image=ImageSpec("frames")), record).every()
    assert [frame.record["frames"].values[0] for frame in frames] == [b"%d" % step for step in range(50)]
    assert len(divided) == 1
