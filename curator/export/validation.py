"""Plans that make no sense, by themselves or for a dataset, and the words in which they are refused."""

import math
import re
from collections.abc import Iterator

from curator.containers import CONTAINERS, ContainerFormat, Form, Framework, container_named, container_of
from curator.errors import CuratorError, Note, Remedy
from curator.exchange import WRITERS
from curator.export.conversion import home_of
from curator.export.formats import FORMATS, is_format
from curator.export.plan import ARRAY_FORMATS, MAX_SHARDS, MAX_SPLITS, MTCNN_KINDS, MTCNN_SIDES, Plan
from curator.export.transforms import RewriteSpec
from curator.export.transforms.features import is_kept
from curator.save.side_files.indexes import can_index

MAX_SIDE = 16384
_LARGEST_RATIO = 1_000_000
_SPLIT_NAME = re.compile(r"\w[\w.-]{0,63}")
_SIZE = re.compile(r"([1-9][0-9]{0,4})(?:[xX]([1-9][0-9]{0,4}))?")
_Rules = Iterator[tuple[object, str]]
"""Each is what must not be true, and what to say if it is."""


def check_plan(plan: Plan) -> None:
    """Refuse a plan that makes no sense for any dataset."""
    check_values(plan)
    _enforce(_combination_rules(plan))


def check_values(plan: Plan) -> None:
    """Refuse a value that is out of range. That is all for a preset, which options may complete."""
    _enforce(_value_rules(plan))


def check_for_dataset(spec: RewriteSpec, form: Form | None) -> None:
    """Refuse a plan that does not suit this dataset and container."""
    _enforce(_dataset_rules(spec, form))
    if form and (extra := container_of(form).extra):
        extra.require(f"Writing {container_of(form).title}")


def _enforce(rules: _Rules) -> None:
    for is_broken, message in rules:
        if is_broken:
            raise CuratorError(str(message), remedy=message.remedy if isinstance(message, Note) else None)


def _value_rules(plan: Plan) -> _Rules:
    yield (
        plan.format is not None and not is_format(plan.format),
        f"“{plan.format}” is no format. The formats are {', '.join(FORMATS)}.",
    )
    yield not 1 <= plan.shards <= MAX_SHARDS, f"The number of shards must be from 1 to {MAX_SHARDS:,}."
    yield plan.shard_size is not None and plan.shard_size < 1, "The size of a shard must be more than 0."
    yield plan.sample is not None and not 0 < plan.sample <= 1, "A sample is a fraction above 0, up to 1."
    yield plan.per_class is not None and plan.per_class < 1, "Keep at least one record of each class."
    yield not 1 <= plan.quality <= 100, "The JPEG quality must be from 1 to 100."
    yield not -(2**63) <= plan.seed < 2**63, "The seed must fit in 64 bits."
    yield (
        plan.mtcnn_crops not in (None, "all", *MTCNN_SIDES),
        "MTCNN's crops are 12, 24 or 48 pixels wide, or “all” for the three.",
    )
    for kind, share in plan.mtcnn_ratios.items():
        yield kind not in MTCNN_KINDS, f"“{kind}” is no kind of crop. They are {', '.join(MTCNN_KINDS)}."
        yield not 0 <= share <= _LARGEST_RATIO, f"The ratio of “{kind}” must be from 0 to {_LARGEST_RATIO:,}."
    yield plan.mtcnn_ratios and not any(plan.mtcnn_ratios.values()), "One kind of crop needs a ratio above 0."
    size = _SIZE.fullmatch("1" if plan.resize is None else plan.resize)
    yield (
        size is None or any(int(side) > MAX_SIDE for side in size.groups("1")),
        f"“{plan.resize}” is no size. Give WIDTHxHEIGHT or the longer side, up to {MAX_SIDE}.",
    )
    yield len(plan.split) > MAX_SPLITS, f"There can be at most {MAX_SPLITS} splits."
    for name, share in plan.split.items():
        yield not _SPLIT_NAME.fullmatch(name), f"“{name}” cannot name a split. Use letters, digits, _ and -."
        yield (
            not (share > 0 and math.isfinite(share)),
            f"The share of the split “{name}” must be more than 0.",
        )
    yield len(set(map(str.casefold, plan.split))) < len(plan.split), "Two splits have the same name."
    renamed = plan.rename_features
    yield len(set(renamed.values())) < len(renamed), "Two features cannot be renamed to the same name."
    yield not all([*renamed.values(), *plan.remap_classes.values()]), "A new name cannot be empty."


def _combination_rules(plan: Plan) -> _Rules:
    title = FORMATS.get(plan.format or "")
    container = container_named(plan.format)
    is_for_caffe = container is not None and container.framework is Framework.CAFFE
    holds_no_records = plan.format in WRITERS or plan.format in ARRAY_FORMATS
    yield plan.shards > 1 and plan.shard_size, "Shard by count or by size, not both."
    yield plan.keep_splits and plan.split, "Keep the splits or make new ones, not both."
    yield plan.stratify and not plan.split, Note("Stratifying needs a split.", Remedy.SPLIT)
    yield plan.diverse is not None and plan.diverse < 1, "A diverse sample needs at least one record."
    yield (
        plan.group_scenes is not None and not 0 < plan.group_scenes < 1,
        "The similarity of a scene must lie between 0 and 1, as 0.9 does.",
    )
    yield (
        (plan.group_by or plan.group_duplicates or plan.group_scenes) and not plan.split,
        Note("Grouping needs a split.", Remedy.SPLIT),
    )
    yield plan.datums == "raw" and plan.reencode, "Raw Datums hold no image files, so none can be re-encoded."
    yield plan.mtcnn_ratios and not plan.mtcnn_crops, "Ratios are for MTCNN's crops. Choose their size too."
    yield (
        plan.mtcnn_crops and (plan.crop_objects or plan.resize or plan.reencode or plan.changes_classes),
        "MTCNN's crops have their own size, pixels and labels, so they cannot also be cropped, resized, "
        "re-encoded or remapped.",
    )
    yield (
        plan.mtcnn_crops and (plan.to_layout not in (None, "mtcnn") or is_for_caffe or holds_no_records),
        "MTCNN's crops are written as TFRecord, in the layout “mtcnn”. Convert them in a second export.",
    )
    yield holds_no_records and (plan.shards > 1 or plan.shard_size), f"{title} cannot be sharded."
    yield plan.format in WRITERS and (plan.dialect or plan.datums), f"{title} holds no Datums."
    yield (
        holds_no_records and plan.to_layout,
        Note(
            f"{title} has a layout of its own. Convert in an earlier export, or ask for no conversion.",
            Remedy.CONVERT_LAYOUT,
        ),
    )
    yield (
        holds_no_records and plan.polygons_to_masks,
        f"Polygons become masks in records, and not in {title}.",
    )
    yield holds_no_records and plan.rename_features, f"Features cannot be renamed in {title}."
    yield (
        plan.format in ARRAY_FORMATS and (plan.split or plan.keep_splits),
        f"{title} cannot be split. Export a split first.",
    )


def _message_rules(spec: RewriteSpec, container: ContainerFormat) -> _Rules:
    """Keep a message that belongs to one container in it, and every other message out."""
    target = spec.target
    is_new = bool(target or spec.plan.mtcnn_crops)
    yield (
        is_new and container.message not in (None, spec.new_message.name),
        f"{container.title} cannot hold the message “{spec.new_message.title}”. "
        "Choose another format, or ask for no other layout and no MTCNN crops.",
    )
    if target and target.traits.message:
        yield (
            target.name not in container.export_layouts,
            f"The layout “{target.name}” is for {home_of(target).title}, and not for {container.title}.",
        )


def _dataset_rules(spec: RewriteSpec, form: Form | None) -> _Rules:
    plan = spec.plan
    layout = spec.layout
    name = spec.name
    message = spec.new_message
    container = container_of(form) if form else None
    if container:
        yield from _message_rules(spec, container)
    compressions = container.compressions if container else ()
    compressible = " and ".join(each.title for each in CONTAINERS if plan.compression in each.compressions)
    yield (
        plan.compression not in (None, "none", *compressions),
        f"Only {compressible} files can be compressed.",
    )
    yield (
        plan.index_files and not (form and can_index(form)),
        "Index files are for TFRecord files that are not compressed.",
    )
    yield (
        plan.format == "npy" and (not spec.message.holds_blobs or spec.rewrites),
        f"Only a blob, as it is, can become a .npy file. {name} holds “{spec.message.title}”.",
    )
    set_format = WRITERS.get(plan.format or "")
    writes_images = plan.format == "mean" or (set_format and set_format.is_folder)
    needs_image = spec.changes_pixels or plan.polygons_to_masks or writes_images
    yield (
        needs_image and not layout.has_image,
        Note(f"No image was found in {name}. Choose a layout.", Remedy.CHOOSE_LAYOUT),
    )
    yield (
        (plan.crop_objects or plan.mtcnn_crops) and not layout.boxes,
        f"No boxes were found in {name}, so there is nothing to crop.",
    )
    yield (
        plan.polygons_to_masks and not layout.polygons,
        f"No polygons were found in {name}, so none can become masks.",
    )
    yield (
        plan.polygons_to_masks and (plan.mtcnn_crops or not message.has_free_features),
        "The records that this would write have no place for masks.",
    )
    yield (
        plan.changes_classes and not (layout.has_box_classes or layout.label.feature),
        f"No classes were found in {name}, so none can be remapped.",
    )
    yield (
        plan.renumber_classes and layout.traits.mtcnn_labels,
        "MTCNN's labels are kinds of sample, so they cannot be renumbered.",
    )
    yield (
        plan.datums and not message.holds_datum,
        Note("Only Datums are raw or encoded.", Remedy.WRITE_DATUMS),
    )
    yield (
        plan.dialect not in (None, message.dialect) and plan.format != "mean",
        f"Only a plain Datum or a mean can change its dialect, and this would write “{message.title}”.",
    )
    yield (
        plan.rename_features and not message.has_free_features,
        f"The features of “{message.title}” have fixed names.",
    )
    yield (
        (spec.target or writes_images)
        and layout.has_image
        and not is_kept(layout.image.feature, plan.keep_features, plan.drop_features),
        f"This export needs the image, so the feature “{layout.image.feature}” must be kept.",
    )
