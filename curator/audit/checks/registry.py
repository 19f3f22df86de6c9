"""Every check. Fixing everything follows this order, so a rotation is baked in before sizes are judged."""

import difflib
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from curator.audit.checks import (
    background,
    boxes,
    class_boxes,
    classes,
    crops,
    duplicates,
    faces,
    images,
    labels,
    landmarks,
    predicted,
    records,
    shapes,
    shards,
    side_files,
    stages,
)
from curator.audit.checks.check import Check
from curator.audit.fixes import repairs, shape_repairs
from curator.audit.fixes.kinds import DROP, DROP_LEAKS, KEEP_BEST, repairing
from curator.errors import CuratorError, Remedy, naming
from curator.predictions import doubts
from curator.predictions.predictions import PREDICTIONS

_BAKE = repairing("Bake in the rotation (re-encodes)", repairs.bake_rotation)
_BAKE_ALONE = repairing("Turn the pixels alone (re-encodes)", repairs.bake_rotation_alone).by_choice
_TO_RGB = repairing("Convert to RGB (re-encodes)", repairs.convert_to_rgb)
_SWAP_CHANNELS = repairing("Swap red and blue (re-encodes a JPEG)", repairs.swap_red_blue)
_CORRECT_SIZE = repairing("Correct the stored size", repairs.correcting("width", "height", "shape"))
_CORRECT_CHANNELS = repairing("Correct the stored channels", repairs.correcting("channels", "shape"))
_CORRECT_FORMAT = repairing("Correct the stored format", repairs.correcting("format"))
_CORRECT_DIGEST = repairing("Compute the digest again", repairs.correcting("digest"))
_SWAP_CORNERS = repairing("Swap the corners", repairs.swap_corners)
_CLIP_BOXES = repairing("Clip to the image", repairs.clip_boxes)
_RENORMALISE_BOXES = repairing("Renormalise pixels to fractions", repairs.renormalise_boxes)
_DELETE_BOXES = repairing("Delete the box", repairs.delete_objects)
_REMOVE_REPEATS = repairing("Remove the duplicate box", repairs.delete_objects).by_choice
_REMOVE_CLOSE_REPEATS = repairing(
    "Remove it if the overlap is 90% or more", repairs.delete_objects
).only_where(lambda hits: hits.columns["score"] >= 0.9)
_RELABEL_CROP = repairing("Set the label from the overlap", repairs.exchange_positive_and_part).only_where(
    lambda hits: hits.columns["fits_other_label"]
)
_RENORMALISE_POINTS = repairing("Renormalise pixels to fractions", repairs.renormalise_landmarks)
_CLIP_POINTS = repairing("Clip to the image", repairs.clip_landmarks)
_UNLABEL_POINTS = repairing("Mark as unlabelled", repairs.unlabel_landmarks).by_choice
_SWAP_SIDES = repairing("Swap left and right", repairs.swap_sides)
_TRUST_TEXT = repairing("Set the id from the text", repairs.trust_text)
_TRUST_ID = repairing("Set the text from the id", repairs.trust_id)
_RESIZE_MASKS = repairing("Stretch the mask over the image", shape_repairs.resize_masks).by_choice
_SCALE_MASKS = repairing("Scale it if it has the image's proportions", shape_repairs.resize_masks).only_where(
    lambda hits: hits.columns["is_in_proportion"]
)
_TO_GREY = repairing("Store the numbers as a grey PNG", shape_repairs.store_masks_as_grey)
_IGNORE_VALUES = repairing(
    "Give those pixels the ignore value", shape_repairs.ignore_unknown_values
).by_choice
_FILL_BOXES = repairing("Fill the box", shape_repairs.fill_boxes).by_choice
_DELETE_OBJECTS = repairing("Delete the object", repairs.delete_objects).by_choice
_FIT_BOXES = repairing("Fit the box to the shape", shape_repairs.fit_boxes).by_choice
_UNTANGLE = repairing("Untangle the outline", shape_repairs.untangle_outlines).by_choice
_REMOVE_FLAT_PARTS = repairing("Remove that part", shape_repairs.remove_flat_parts).by_choice

# fmt: off
_ALL = (
    Check("record-damaged", "Damaged record", "error",
          "Readers stop at a record that fails its checksum or does not parse.",
          records.damaged, (DROP,)),
    Check("shard-missing", "Missing shard", "error",
          "Training fails to open it, or goes on without its records.",
          shards.missing, stage=stages.DATASET),
    Check("file-empty", "Empty file", "error",
          "It is usually what a failed write or download left behind.",
          shards.empty, stage=stages.DATASET),
    Check("feature-missing", "Missing feature", "error",
          "A parser that expects the feature fails, or fills in a default.",
          records.missing, (DROP,)),
    Check("feature-type-mismatch", "Feature of another type", "error",
          "A parser fails on a feature of a type that it does not expect.",
          records.type_mismatch, (DROP,)),
    Check("lists-misaligned", "Misaligned lists", "error",
          "Objects get one another's classes, or the batch cannot be built.",
          records.misaligned, (DROP,)),
    Check("value-not-finite", "NaN or infinity", "error",
          "One such value makes the loss NaN.",
          records.not_finite, (DROP,)),
    Check("image-undecodable", "Undecodable image", "error",
          "Training stops at an image that it cannot decode.",
          images.undecodable, (DROP,), stages.IMAGES),
    Check("image-unsupported", "Image that TensorFlow refuses", "error",
          "Viewers show it, but training stops at it.",
          images.refused_by_tensorflow, (DROP.by_choice,), stages.IMAGES),
    Check("image-raw-size-mixed", "Raw pixels of another size", "error",
          "Readers give every record one shape, and stop at this one.",
          images.raw_size_mixed, (DROP.by_choice,), stages.IMAGES),
    Check("image-raw-size-varies", "Raw pixels of varying size", "warning",
          "A reader must reshape each by its stored size, and resize it before batching.",
          images.raw_size_varies, (DROP.by_choice,), stages.IMAGES),
    Check("image-files-missing", "Image files not found", "warning",
          "The records name files that are not here, so no image was checked.",
          images.files_missing, stage=stages.IMAGES),
    Check("image-not-finite", "NaN or infinite pixels", "error",
          "One such pixel makes the loss NaN.",
          images.not_finite, (DROP,), stages.IMAGES),
    Check("image-exif-rotated", "EXIF rotation", "warning",
          "Labelling tools turn the image, and training does not.",
          images.exif_rotated, (_BAKE, _BAKE_ALONE), stages.IMAGES),
    Check("image-cmyk", "CMYK image", "warning",
          "Decoders disagree on its colours, and some refuse it.",
          images.cmyk, (_TO_RGB,), stages.IMAGES),
    Check("image-size-mismatch", "Wrong stored size", "error",
          "Boxes and masks are scaled by the stored size.",
          images.size_mismatch, (_CORRECT_SIZE,), stages.IMAGES),
    Check("image-channels-mismatch", "Wrong stored channels", "warning",
          "A reader that trusts the count gets a tensor of another shape.",
          images.channels_mismatch, (_CORRECT_CHANNELS,), stages.IMAGES),
    Check("image-format-mismatch", "Wrong stored format", "warning",
          "A reader that trusts the format picks the wrong decoder.",
          images.format_mismatch, (_CORRECT_FORMAT,), stages.IMAGES),
    Check("image-digest-stale", "Stale SHA-256", "warning",
          "Tools that identify images by their digest confuse them.",
          images.stale_digest, (_CORRECT_DIGEST,), stages.IMAGES),
    Check("image-blank", "Blank image", "warning",
          "There is nothing in it to learn from.",
          images.blank, (DROP,), stages.IMAGES),
    Check("image-blurred", "Blurred image", "warning",
          "What was labelled may not be recognisable.",
          images.blurred, (DROP.by_choice,), stages.IMAGES),
    Check("image-dark", "Dark image", "warning",
          "What was labelled may not be visible.",
          images.dark, (DROP.by_choice,), stages.IMAGES),
    Check("image-overexposed", "Overexposed image", "warning",
          "What was labelled may be washed out.",
          images.overexposed, (DROP.by_choice,), stages.IMAGES),
    Check("image-odd-size", "Odd size", "warning",
          "Resizing it to match the others distorts it, or cannot be done.",
          images.odd_size, (DROP.by_choice,), stages.IMAGES),
    Check("image-red-blue-swapped", "Red and blue may be exchanged", "warning",
          "OpenCV's BGR pixels, taken for RGB, teach colours that no camera gives.",
          faces.red_blue_swapped, (_SWAP_CHANNELS.by_choice,), stages.IMAGES),
    Check("box-reversed", "Reversed box", "error",
          "A negative width or height makes the loss NaN.",
          boxes.reversed_corners, (_SWAP_CORNERS,)),
    Check("box-outside", "Box outside the image", "error",
          "It fails range assertions, or teaches a place that is not there.",
          boxes.outside, (_CLIP_BOXES, _RENORMALISE_BOXES, _DELETE_BOXES)),
    Check("box-empty", "Empty box", "error",
          "Box encoders divide by the width and the height.",
          boxes.empty, (_DELETE_BOXES,)),
    Check("box-duplicate", "Duplicate box", "warning",
          "The object counts twice, and one of the two is always missed.",
          boxes.duplicate, (_REMOVE_REPEATS, _REMOVE_CLOSE_REPEATS)),
    Check("box-tiny", "Tiny box", "warning",
          "It is often a stray click, and no anchor matches it.",
          boxes.tiny, (_DELETE_BOXES.by_choice,)),
    Check("box-extreme", "Extremely thin box", "warning",
          "It is often a slip, and no anchor matches it.",
          boxes.extreme, (_DELETE_BOXES.by_choice,)),
    Check("box-odd-size", "Odd size for its class", "warning",
          "It may have the wrong class, or have been drawn around something else.",
          class_boxes.odd_size, (_DELETE_BOXES.by_choice,)),
    Check("landmark-outside", "Landmark outside the image", "warning",
          "It teaches a place that the model cannot see.",
          landmarks.outside, (_CLIP_POINTS, _RENORMALISE_POINTS, _UNLABEL_POINTS)),
    Check("landmarks-mirrored", "Left and right exchanged", "error",
          "Each landmark is taught its twin's place.",
          landmarks.mirrored, (_SWAP_SIDES,)),
    Check("landmark-far-from-box", "Landmark far from its box", "warning",
          "It probably belongs to another object.",
          landmarks.far_from_box),
    Check("landmarks-odd-shape", "Odd landmark shape", "warning",
          "Points may be misplaced, or out of order.",
          landmarks.odd_shape),
    Check("shape-unreadable", "Unreadable shape", "error",
          "Training stops at it, and no other check could judge it.",
          shapes.unreadable, (DROP.by_choice,), stages.SHAPES),
    Check("mask-not-grey", "Palette or colour mask", "error",
          "TensorFlow decodes its colours, so a model learns other numbers.",
          shapes.mask_not_grey, (_TO_GREY,), stages.SHAPES),
    Check("mask-size-mismatch", "Mask of another size", "error",
          "Readers lay it on the image pixel by pixel, or refuse it.",
          shapes.mask_size, (_SCALE_MASKS, _RESIZE_MASKS), stages.SHAPES),
    Check("mask-value-unknown", "Unknown class in a mask", "error",
          "It is out of range for the model, or is learnt as a class.",
          shapes.mask_value_unknown, (_IGNORE_VALUES,), stages.SHAPES),
    Check("mask-empty", "Empty mask", "warning",
          "It teaches that the object covers nothing, or teaches nothing.",
          shapes.mask_empty, (_FILL_BOXES, _DELETE_OBJECTS, DROP.by_choice), stages.SHAPES),
    Check("shape-missing", "Object without an outline", "warning",
          "Training on masks skips it, or stops at it.",
          shapes.missing, (_DELETE_OBJECTS,), stages.SHAPES),
    Check("outline-empty", "Outline without area", "warning",
          "It is often a stray click, and some readers refuse it.",
          shapes.outline_empty, (_REMOVE_FLAT_PARTS,), stages.SHAPES),
    Check("outline-crossing", "Outline that crosses itself", "warning",
          "Tools disagree on what is inside it.",
          shapes.outline_crossing, (_UNTANGLE,), stages.SHAPES),
    Check("box-shape-mismatch", "Box does not fit its shape", "warning",
          "One of the two is wrong, and masks are cropped to their boxes for training.",
          shapes.box_mismatch, (_FIT_BOXES,), stages.SHAPES),
    Check("label-text-mismatch", "Class text and id disagree", "error",
          "Readers of the text and of the id learn different classes.",
          classes.text_mismatch, (_TRUST_TEXT, _TRUST_ID)),
    Check("label-unknown", "Unknown class", "error",
          "It is out of range for the model, or is taken for background.",
          classes.unknown, (DROP,)),
    Check("label-overlap-mismatch", "Label and overlap disagree", "warning",
          "MTCNN learns what a face is from positive crops, and only where it is from part crops.",
          crops.overlap_mismatch, (_RELABEL_CROP.by_choice, DROP.by_choice)),
    Check("class-absent", "Usual class absent", "warning",
          "An object that nobody boxed is taught as background.",
          class_boxes.absent, (DROP.by_choice,)),
    Check("class-zero", "Class 0", "error",
          "The Object Detection API and SSD keep it for the background, and ignore or refuse it.",
          background.class_zero, (_DELETE_BOXES.by_choice,)),
    Check("class-zero-imported", "Class 0 in an imported set", "warning",
          "Written as records, it would be taken for the background.",
          background.class_zero_imported),
    Check("class-rare", "Rare class", "warning",
          "It is too rare to learn, or is a misspelling of another.",
          classes.rare),
    Check("label-suspect", "Suspect label", "warning",
          "A model takes it for another class, and a wrong label is learnt.",
          labels.suspect, (labels.TAKE_SUGGESTION, DROP.by_choice), needs=labels.NEEDS),
    Check("labels-sorted", "Sorted by label", "warning",
          "A shuffle buffer cannot mix it, so a batch holds one class.",
          classes.sorted_by_label, stage=stages.DATASET),
    Check("side-file-stale", "Stale side file", "error",
          "Readers trust its counts and offsets.",
          side_files.stale, stage=stages.DATASET),
    Check("mean-shape-mismatch", "Mean of another shape", "error",
          "Caffe refuses a mean that is not the shape of the images.",
          side_files.mean_shape, stage=stages.DATASET),
    Check(doubts.MISSING, "Box probably missing", "warning",
          "An object without a box is taught as background.",
          predicted.doubted(doubts.MISSING), needs=(PREDICTIONS,)),
    Check(doubts.WRONG_CLASS, "Box probably of another class", "warning",
          "It teaches two classes wrong at once.",
          predicted.doubted(doubts.WRONG_CLASS), needs=(PREDICTIONS,)),
    Check(doubts.MISPLACED, "Box probably misplaced", "warning",
          "It teaches loose boxes, and counts a good prediction as wrong.",
          predicted.doubted(doubts.MISPLACED), needs=(PREDICTIONS,)),
    Check(doubts.SPURIOUS, "Box perhaps around nothing", "warning",
          "Background is taught as an object, unless the model has merely overlooked it.",
          predicted.doubted(doubts.SPURIOUS), (_DELETE_BOXES.by_choice,), needs=(PREDICTIONS,)),
    Check("labels-conflict", "One image, different labels", "warning",
          "At most one of the labels can be learnt.",
          duplicates.conflicting_labels, (DROP.by_choice,), stages.GROUPS),
    Check("duplicate-exact", "Exact duplicate", "warning",
          "It weighs more in training, and can land on both sides of a split.",
          duplicates.exact, (KEEP_BEST,), stages.GROUPS),
    Check("duplicate-near", "Near duplicate", "warning",
          "It adds little, and can land on both sides of a split.",
          duplicates.near, (KEEP_BEST,), stages.GROUPS),
    Check("duplicate-leak", "In another split or set", "warning",
          "Validating on a picture that was trained on flatters the model.",
          duplicates.leak, (DROP_LEAKS,), stages.LEAKS),
)
# fmt: on
CHECKS = {check.name: check for check in _ALL}
THRESHOLDS = {name: threshold for check in _ALL for name, threshold in check.thresholds.items()}


def choose_checks(only: Iterable[str] = (), skip: Iterable[str] = ()) -> list[str]:
    """Name the checks that match patterns such as `box-*`. An empty `only` means all."""
    wanted = _matching(only) or set(CHECKS)
    unwanted = _matching(skip)
    return [name for name in CHECKS if name in wanted - unwanted]


def _matching(patterns: Iterable[str]) -> set[str]:
    names: set[str] = set()
    for pattern in patterns:
        if not (found := {name for name in CHECKS if fnmatchcase(name, pattern)}):
            raise _unknown("check", pattern, CHECKS)
        names |= found
    return names


def read_thresholds(given: Mapping[str, object]) -> dict[str, float]:
    """Turn what a user gave into numbers. Refuse an unknown name, and a value that is out of range."""
    values = {}
    for name, value in given.items():
        if name not in THRESHOLDS:
            raise _unknown("threshold", name, THRESHOLDS)
        with naming(name):
            values[name] = THRESHOLDS[name].parse(value)
    return values


def _unknown(noun: str, name: str, known: Iterable[str]) -> CuratorError:
    hint = "".join(f" Did you mean “{each}”?" for each in difflib.get_close_matches(name, known, 1))
    message = f"There is no {noun} “{name}”.{hint} See the list of checks."
    return CuratorError(message, remedy=Remedy.LIST_CHECKS)
