"""A transform carries what a record holds, or else names the loss."""

import io

import numpy as np
import pytest
from PIL import Image, ImageFile

from curator.export.transforms import LossRefused
from curator.layouts.image import pixels
from curator.messages import first
from tests.support.datasets import detection_record, write_examples, write_lmdb
from tests.support.image_files import animation, deep_png, deep_ppm, saved, transparent_png
from tests.support.layouts import listed
from tests.support.masks import mask_indices
from tests.support.messages import annotated_datum

OBJECT = "image/object/"
MIRROR = {"mirror": True}
CROP = {"crop_objects": True}
HALVE = {"resize": "160"}
STRETCH = {"resize": "100x100"}
MOVES = [MIRROR, CROP, HALVE, STRETCH]
IDS = np.repeat(np.array([10, 2000], np.uint16), 120 * 320).reshape(240, 320)


def losses(report):
    """The notes, but for the warning that a mirror does not know how these landmarks pair."""
    return [note for note in report.notes if " pairs " not in note]


@pytest.fixture
def source_with(tmp_path):
    def write(more):
        return write_examples(tmp_path / "data" / "in", [detection_record() | more])

    return write


@pytest.mark.parametrize(
    ("more", "spoilt_by"),
    [
        ({OBJECT + "anchor/x": [0.1, 0.6], OBJECT + "anchor/y": [0.1, 0.6]}, [MIRROR, CROP]),
        ({OBJECT + "center_x": [70, 220]}, MOVES),
        ({OBJECT + "bbox/angle": [0.3, 0.4]}, [MIRROR, STRETCH]),
        ({OBJECT + "polygon": [20.0] * 14, OBJECT + "polygon_length": [3, 4]}, MOVES),
        ({OBJECT + "densepose/x": [0.5] * 3, OBJECT + "densepose/num": [1, 2]}, [MIRROR]),
        ({OBJECT + "head/xmin": [0.2, 0.6]}, [MIRROR, CROP]),
        ({OBJECT + "segmentation": ["[[1, 2, 3, 4, 5, 6]]"] * 2}, MOVES),
        ({OBJECT + "radius": [30.0, 40.0]}, [CROP, HALVE, STRETCH]),
        ({OBJECT + "grasp": [25.0, 30.0, 170.0, 50.0]}, MOVES),
        ({"ignore_boxes": [1.0, 2.0, 30.0, 40.0]}, MOVES),
        ({"gaze_x": [100], "gaze_y": [50]}, MOVES),
        ({"image/range": IDS.tobytes()}, MOVES),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_geometry_that_cannot_move_is_named_and_left_out(source_with, exported, frames, more, spoilt_by):
    source = source_with(more)
    name = next(iter(more))
    for move in MOVES:
        if move not in spoilt_by:
            assert name in frames(*exported(source, **move).files)[-1].record
            continue
        with pytest.raises(LossRefused, match=name):
            exported(source, **move)
        report = exported(source, allow_loss=True, **move)
        assert name in " ".join(report.notes)
        assert more.keys().isdisjoint(frames(*report.files)[-1].record)


def test_geometry_that_the_plan_drops_is_no_loss(source_with, exported):
    source = source_with({OBJECT + "outline": [9.0] * 15})
    assert losses(exported(source, drop_features=("*/outline",), **MIRROR, **CROP, **HALVE)) == []


@pytest.mark.parametrize("move", MOVES)
def test_ordinary_features_are_no_loss(source_with, exported, move):
    per_object = {
        "view": ["Left", "Frontal"],
        "pose": [1, 3],
        "weight": [1.0, 0.5],
        "truncated": [0.25, 0.0],
        "bbox/occluded": [0, 1],
        "area": [12000.0, 19200.0],
        "class/multiclass_scores": [0.5] * 6,
        "embedding": [3.5] * 32,
        "keypoint/z": [4.0] * 10,
        "keypoint/text": list("abcde" * 2),
        "polygon": [],
    }
    of_image = {"landmark_id": 7, "location": "Paris", "y": [0.0, 1.0], "image/original_width": 640}
    source = source_with({OBJECT + name: values for name, values in per_object.items()} | of_image)
    assert losses(exported(source, **move)) == []


def test_a_list_that_cannot_be_divided_is_a_loss_of_cropping(source_with, exported, frames):
    source = source_with({OBJECT + "tags": ["a", "b", "c"]})
    with pytest.raises(LossRefused, match="tags”, whose values cannot be divided"):
        exported(source, **CROP)
    assert OBJECT + "tags" not in frames(*exported(source, allow_loss=True, **CROP).files)[0].record


@pytest.mark.parametrize(
    "option",
    [
        *(MIRROR, CROP, HALVE, {"reencode": "jpeg"}, {"mtcnn_crops": 12}),
        {"to_layout": "mtcnn"},
        {"format": "lmdb", "datums": "raw"},
    ],
    ids=str,
)
@pytest.mark.parametrize(("file", "loss"), [(deep_png, "16-bit colour"), (animation, "animated")])
def test_depth_and_frames_that_decoding_loses_are_named(source_with, exported, file, loss, option):
    source = source_with({"image/encoded": file()})
    with pytest.raises(LossRefused, match=loss):
        exported(source, **option)
    assert loss in " ".join(exported(source, allow_loss=True, **option).notes)


def test_every_kind_of_deep_or_animated_file_is_known():
    for data in (
        deep_png(2),
        deep_png(4),
        deep_ppm(),
        animation("png"),
        animation("webp"),
        animation("tiff"),
    ):
        assert len(pixels.beyond_decoding(data)) == 1
    for format_ in ("png", "tiff", "ppm", "jpeg2000", "gif", "webp", "bmp", "jpeg"):
        assert pixels.beyond_decoding(saved(Image.new("RGB", (8, 8)), format_)) == []


def test_a_png_is_not_encoded_again_as_a_png(source_with, exported, frames):
    source = source_with({"image/encoded": deep_png()})
    assert frames(*exported(source, reencode="png").files)[0].image.content == deep_png()


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "RGB", "L"])
def test_transparency_is_carried_or_named(source_with, exported, frames, mode):
    source = source_with({"image/encoded": transparent_png(mode)})

    def alphas(move):
        files = [frame.image.content for frame in frames(*exported(source, **move).files)]
        return [
            np.asarray(Image.open(io.BytesIO(file)).convert("RGBA"))[0, [0, -1], 3].tolist() for file in files
        ]

    assert alphas(HALVE | MIRROR) == [[0, 255], [255, 0]]
    assert alphas(MIRROR) == [[0, 255], [255, 0]]
    assert alphas(CROP) == [[0, 0], [255, 255]]
    for option in ({"reencode": "jpeg"}, {"mtcnn_crops": 12}):
        with pytest.raises(LossRefused, match="transparency"):
            exported(source, **option)


def test_an_opaque_alpha_channel_is_no_loss(source_with, exported):
    source = source_with({"image/encoded": saved(Image.new("RGBA", (320, 240), "red"))})
    assert exported(source, reencode="jpeg").notes == ()


@pytest.mark.parametrize("layout", [None, "object-detection"])
def test_depth_maps_and_masks_follow_with_their_own_values(source_with, exported, frames, layout):
    depth = np.ascontiguousarray(IDS.T.reshape(240, 320))
    more = {"image/depth": [pixels.encode(IDS), pixels.encode(depth)], "image/mask": pixels.encode(IDS // 10)}
    report = exported(source_with(more), to_layout=layout, resize="100x75", mirror=True)
    plain, mirrored = (frame.whole for frame in frames(*report.files))
    for name, values in [("image/depth", {10, 2000}), ("image/mask", {1, 200})]:
        for one, other in zip(listed(plain, name), listed(mirrored, name), strict=True):
            assert pixels.decode(one).shape == (75, 100, 1)
            assert set(pixels.decode(one).ravel()) == values
            np.testing.assert_array_equal(pixels.decode(one)[:, ::-1], pixels.decode(other))


def test_every_mask_of_a_panoptic_record_follows(source_with, exported, frames):
    ids = np.tile(np.repeat(np.array([3, 250], np.uint8), 160), (240, 1))
    mask = pixels.encode(ids)
    shared = [
        "image/panoptic/category_mask",
        "image/panoptic/instance_mask",
        "image/segmentation/class/encoded",
    ]
    of_objects = [OBJECT + "mask", OBJECT + "amodal_mask", OBJECT + "depth"]
    source = source_with(dict.fromkeys(shared, mask) | {name: [mask, mask] for name in of_objects})
    mirrored = frames(*exported(source, **HALVE, **MIRROR).files)[1].whole
    cropped = frames(*exported(source, **CROP).files)[1].whole
    for name in shared + of_objects:
        np.testing.assert_array_equal(pixels.decode(listed(mirrored, name)[-1])[..., 0], ids[::2, ::-2])
        (crop,) = listed(cropped, name)
        np.testing.assert_array_equal(pixels.decode(crop)[..., 0], ids[40:200, 160:280])


def test_areas_in_whole_pixels_and_in_fractions_follow(source_with, exported, frames):
    source = source_with({OBJECT + "area": [12003, 19200], OBJECT + "box_area": [0.15625, 0.25]})
    halved = frames(*exported(source, **HALVE).files)[0].record
    assert listed(halved, OBJECT + "area") == [3001, 4800]
    assert listed(halved, OBJECT + "box_area") == [0.15625, 0.25]
    cropped = frames(*exported(source, **CROP).files)[1].record
    assert listed(cropped, OBJECT + "area") == [19200]
    assert listed(cropped, OBJECT + "box_area") == [1]


def test_negative_mtcnn_crops_hold_zeros(source_with, exported, frames):
    crops = frames(*exported(source_with({}), mtcnn_crops=12).files)
    negatives = [crop.record for crop in crops if crop.annotation.label == 0]
    assert len(negatives) > 10
    assert not any(any(listed(each, "image/roi") + listed(each, "image/landmark")) for each in negatives)


@pytest.mark.parametrize(("resize", "size"), [(None, [240, 320, 3]), ("160", [120, 160, 3])])
def test_encoded_annotated_datums_state_their_size(source_with, exported, frames, resize, size):
    options = {"format": "lmdb", "to_layout": "annotated-datum", "allow_loss": True}
    record = frames(*exported(source_with({}), resize=resize, **options).files)[0].record
    assert [first(record, f"datum/{side}") for side in ("height", "width", "channels")] == size


def test_annotated_datums_are_mirrored_and_resized_with_no_loss(tmp_path, exported, frames):
    report = exported(write_lmdb(tmp_path / "ssd", [annotated_datum()]), resize="20x10", mirror=True)
    for frame in frames(*report.files):
        assert frame.image.stated_shape[:2] == (10, 20)


@pytest.mark.parametrize("option", [CROP, {"mtcnn_crops": 12}], ids=str)
def test_an_image_and_its_mask_are_decoded_once_for_all_crops(
    tmp_path, exported, frames, monkeypatch, option
):
    boxes = [(left, 100, left + 20, 140) for left in range(0, 300, 25)]
    record = detection_record(0, boxes) | {"image/mask": pixels.encode(IDS // 10)}
    source = write_examples(tmp_path / "data" / "in", [record])
    decoded = []
    prepare = ImageFile.ImageFile.load_prepare

    def counting(image):
        if image.size == (320, 240):
            decoded.append(image.format)
        prepare(image)

    monkeypatch.setattr(ImageFile.ImageFile, "load_prepare", counting)
    crops = frames(*exported(source, **option).files)
    assert len(crops) >= len(boxes)
    assert 0 < decoded.count("JPEG") <= 4  # The preview also counts the crops, and samples their size.
    assert decoded.count("PNG") <= 4
    if option == CROP:
        assert all(set(mask_indices(crop).ravel()) == {1, 200} for crop in crops)
