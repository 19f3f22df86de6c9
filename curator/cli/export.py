"""`curator export`. An option that has the name of a plan's field sets that field."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Context, Option
from typer.core import TyperCommand, TyperOption

from curator.cli.documents import confirm_layout, open_for_command
from curator.cli.embeddings import EmbeddingsSource, attach_embeddings
from curator.cli.handover import take_files
from curator.cli.options import (
    LabelMap,
    LayoutName,
    MessageName,
    Paths,
    Proto,
    ReviewFile,
    Scheduler,
    SkipUnmatched,
    YoloLines,
)
from curator.cli.output import printable, progress_bar
from curator.cli.remedies import explain
from curator.errors import CuratorError, naming
from curator.remote import locate
from curator.text import counted, size_text

if TYPE_CHECKING:
    from curator.export import Plan, Preview

_SIZE = re.compile(r"([0-9]{1,19}(?:\.[0-9]+)?) ?(?:([kmgt])(i?))?b?")
Flag = bool | None
Text = str | None
Integer = int | None


def _option(metavar: str | None, help_: str) -> Any:
    return Option(metavar=metavar, help=help_, show_default=False)


def _switch(help_: str) -> Any:
    """A choice, or a flag with `--no-…` beside it to override a preset."""
    return _option(None, help_)


def export(
    context: Context,
    paths: Paths,
    out: Annotated[
        Path,
        Option(
            "-o", "--out", metavar="OUT", parser=locate, help="A path, s3:// or gs://.", show_default=False
        ),
    ],
    preset: Annotated[
        Text, _option("NAME|FILE", "Begin with a saved plan. Other options override it.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Tell what would be written, and write nothing.")
    ] = False,
    edits: Annotated[Path | None, _option("FILE", "Apply an edits file (JSON Lines) first.")] = None,
    format: Annotated[Text, _option("NAME", "What to write.")] = None,
    to_layout: Annotated[Text, _option("NAME", "Convert the records to this built-in layout.")] = None,
    compression: Annotated[
        Literal["none", "gzip", "zlib"] | None, _switch("By default, the source's own.")
    ] = None,
    dialect: Annotated[Literal["bvlc", "tutorial"] | None, _switch("Of Datums, or of a mean.")] = None,
    datums: Annotated[Literal["raw", "encoded"] | None, _switch("How Datums hold their pixels.")] = None,
    where: Annotated[Text, _option("SQL", "Only the records that match, such as “label = 1”.")] = None,
    sample: Annotated[float | None, _option("FRACTION", "Keep this much of each class.")] = None,
    per_class: Annotated[Integer, _option("N", "Keep at most N records of each class.")] = None,
    balance: Annotated[Flag, _switch("Keep as many of each class as the rarest has.")] = None,
    diverse: Annotated[Integer, _option("N", "Keep N records that cover what the embeddings show.")] = None,
    split: Annotated[Text, _option("NAME=SHARE,…", "Such as train=0.8,val=0.2.")] = None,
    keep_splits: Annotated[
        Flag, _switch("Write the dataset's own splits. Annotation sets do by default.")
    ] = None,
    stratify: Annotated[Flag, _switch("Split each class in those shares.")] = None,
    group_duplicates: Annotated[Flag, _switch("Keep copies of one picture in one split.")] = None,
    group_by: Annotated[Text, _option("FEATURE", "Keep records that share its value in one split.")] = None,
    group_scenes: Annotated[
        float | None, _option("COSINE", "Keep records with embeddings so alike, such as 0.9, in one split.")
    ] = None,
    shuffle: Annotated[Flag, _switch("Shuffle across all shards.")] = None,
    seed: Annotated[Integer, _option("N", "For sampling, splitting, shuffling and MTCNN crops.")] = None,
    shards: Annotated[Integer, _option("N", "The number of shards in each split.")] = None,
    shard_size: Annotated[Text, _option("SIZE", "The most that a shard holds, such as 200MB.")] = None,
    keep_features: Annotated[Text, _option("NAME,…", "Keep only these. * matches anything.")] = None,
    drop_features: Annotated[Text, _option("NAME,…", "Leave these out.")] = None,
    rename_features: Annotated[Text, _option("OLD=NEW,…", "Rename features.")] = None,
    remap_classes: Annotated[Text, _option("OLD=NEW,…", "Change or merge classes, by id or name.")] = None,
    renumber_classes: Annotated[Flag, _switch("Count from the target's first id, without gaps.")] = None,
    crop_objects: Annotated[Flag, _switch("Make a record of each object.")] = None,
    mtcnn_crops: Annotated[Text, _option("12|24|48|all", "Make MTCNN's training crops of this size.")] = None,
    mtcnn_ratios: Annotated[
        Text, _option("KIND=SHARE,…", "Such as negative=3,positive=1,part=1,landmark=2.")
    ] = None,
    resize: Annotated[Text, _option("WxH|N", "To this size, or to this longer side.")] = None,
    reencode: Annotated[Literal["jpeg", "png"] | None, _switch("Encode every image again.")] = None,
    quality: Annotated[Integer, _option("1-100", "Of new JPEGs. By default, 95.")] = None,
    mirror: Annotated[Flag, _switch("Add a mirrored copy of each record.")] = None,
    polygons_to_masks: Annotated[Flag, _switch("Store each polygon as a PNG mask.")] = None,
    index_files: Annotated[Flag, _switch("Write an index of each shard, as DALI reads.")] = None,
    write_label_map: Annotated[Flag, _switch("Write the class names beside the data.")] = None,
    manifest: Annotated[Flag, _switch("Record the sources, plan, counts and hashes.")] = None,
    skip_damaged: Annotated[Flag, _switch("Leave out what is damaged.")] = None,
    allow_loss: Annotated[Flag, _switch("Go on even if the target cannot hold everything.")] = None,
    overwrite: Annotated[Flag, _switch("Replace OUT, or an earlier export's shards.")] = None,
    embeddings: EmbeddingsSource = None,
    review: ReviewFile = None,
    skip_unmatched: SkipUnmatched = False,
    scheduler: Scheduler = None,
    layout: LayoutName = None,
    label_map: LabelMap = None,
    proto: Proto = None,
    message: MessageName = None,
    yolo_lines: YoloLines = None,
) -> None:
    """Copy, split, shuffle, shard or convert a dataset. What is not changed keeps every byte."""
    from curator import export as exporting
    from curator.dataset.ranges import index_dataset
    from curator.jobs.cluster import cluster_at

    plan = _make_plan(preset, context.params)
    cluster = cluster_at(scheduler)
    with ExitStack() as stack:
        document = stack.enter_context(open_for_command(paths, layout, label_map, proto, message, yolo_lines))
        if cluster:  # Reading an edits file or previewing would do it here.
            with progress_bar("Indexing") as progress:
                index_dataset(document.dataset, progress, cluster)
        if plan.to_layout:
            confirm_layout(document, cluster)
        remarks = take_files(document, review, edits, skip_unmatched, bool(layout or label_map), cluster)
        attach_embeddings(document, embeddings, cluster)
        snapshot = document.snapshot.with_inputs(preset)
        progress = stack.enter_context(progress_bar("Exporting"))
        groups = None
        if plan.group_duplicates:
            from curator.audit import duplicate_groups

            groups = duplicate_groups(snapshot, progress.part(0, 0.5), cluster)
            progress = progress.part(0.5, 1)
        if dry_run:
            preview = exporting.preview(snapshot, out, plan, progress, groups=groups, executor=cluster)
            lines = _preview_lines(preview)
        else:
            executor = cluster or exporting.quickest_executor(snapshot, plan)
            report = exporting.export(snapshot, out, plan, progress, groups=groups, executor=executor)
            lines = [*_file_lines(report.files), *report.notes]
    for line in (*remarks, *lines):
        print(printable(explain(line)))


def _make_plan(preset: str | None, options: Mapping[str, Any]) -> Plan:
    """Lay the options that were given over the preset, or over the defaults."""
    from curator.export import Plan, check_plan
    from curator.export.option_syntax import parse_pairs, parse_words
    from curator.export.presets import load_preset

    def parse_shares(text: str) -> dict[str, float]:
        return {name: _parse_share(share) for name, share in parse_pairs(text).items()}

    parsers: dict[str, Callable[[str], object]] = {
        "split": parse_shares,
        "mtcnn_ratios": parse_shares,
        "mtcnn_crops": lambda text: int(text) if re.fullmatch("[0-9]{1,9}", text) else text.lower(),
        "shard_size": _parse_byte_count,
        **dict.fromkeys(("keep_features", "drop_features"), parse_words),
        **dict.fromkeys(("rename_features", "remap_classes"), parse_pairs),
    }
    given: dict[str, Any] = {}
    for name in (field.name for field in dataclasses.fields(Plan) if options[field.name] is not None):
        with naming(f"--{name.replace('_', '-')}"):
            given[name] = parsers[name](options[name]) if name in parsers else options[name]
    if given.keys() & {"shards", "shard_size"}:  # Either overrides a preset's way of sharding.
        given = {"shards": 1, "shard_size": None} | given
    if given.keys() & {"split", "keep_splits"} and given.get("keep_splits") is not False:
        given = {"split": {}, "keep_splits": None} | given
    plan = dataclasses.replace(load_preset(preset) if preset else Plan(), **given)
    check_plan(plan)
    return plan


def _parse_share(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise CuratorError(f"“{text}” is not a number.") from None


def _parse_byte_count(text: str) -> int:
    if not (size := _SIZE.fullmatch(text.strip().lower())):
        raise CuratorError(f"“{text}” is no size. Give bytes, or a size such as 200MB or 1GiB.")
    number, prefix, is_binary = size.groups()
    power = "kmgt".index(prefix) + 1 if prefix else 0
    return int(float(number) * (1024 if is_binary else 1000) ** power)


def _file_lines(files: Mapping[Path, int]) -> Iterable[str]:
    return (f"{path}: {counted(count, 'record')}" for path, count in files.items())


def _preview_lines(preview: Preview) -> list[str]:
    working = f", and {size_text(preview.working_bytes)} of working files" if preview.working_bytes else ""
    return [
        *_file_lines(preview.files),
        *map(str, preview.companions),
        f"About {size_text(preview.estimated_bytes)}{working}; {size_text(preview.free_bytes)} free.",
        *(f"Would overwrite or remove: {path}" for path in preview.overwrites),
        *(f"Would lose: {loss}" for loss in preview.losses),
        *preview.notes,
        "Nothing was written.",
    ]


class ExportCommand(TyperCommand):
    """Lists the formats in the help. They are looked up only then, because importing them is slow."""

    def format_help(self, *arguments: Any) -> None:
        from curator.export.formats import FORMATS

        *others, last = FORMATS
        for option in self.params:
            if isinstance(option, TyperOption) and option.name == "format":
                option.help = f"{', '.join(others)} or {last}."
        super().format_help(*arguments)
