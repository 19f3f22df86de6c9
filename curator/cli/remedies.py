"""The flag that the command line offers for each remedy."""

from curator import errors
from curator.errors import Remedy

FLAGS = {
    Remedy.ALLOW_LOSS: "--allow-loss",
    Remedy.ALLOW_REENCODING: "--allow-loss",
    Remedy.OVERWRITE: "--overwrite",
    Remedy.SKIP_DAMAGED: "--skip-damaged",
    Remedy.SKIP_UNMATCHED: "--skip-unmatched",
    Remedy.REVIEW: "--review FILE",
    Remedy.SPLIT: "--split",
    Remedy.RESIZE: "--resize WIDTHxHEIGHT",
    Remedy.MTCNN_CROPS: "--mtcnn-crops",
    Remedy.RENUMBER_CLASSES: "--renumber-classes or --remap-classes",
    Remedy.CONVERT_LAYOUT: "--to-layout",
    Remedy.WRITE_DATUMS: "--format lmdb",
    Remedy.MAKE_SOURCES_ALIKE: "--to-layout, --resize, --remap-classes",
    Remedy.CHOOSE_LAYOUT: "--layout",
    Remedy.LABEL_MAP: "--label-map",
    Remedy.IMAGE_FOLDER: "`root` under [image] in a --layout file",
    Remedy.SCHEMA: "--proto",
    Remedy.CHOOSE_MESSAGE: "--message",
    Remedy.EDIT_FEATURE: "`set` in an --edits file",
    Remedy.PAIR_CLASSES: "--classes",
    Remedy.ALLOW_DOWNLOAD: "--yes",
    Remedy.START_FORMAT: "--start-format",
    Remedy.YOLO_LINES: "--yolo-lines",
    Remedy.LIST_CHECKS: "curator check --list",
}


def explain(message: BaseException | str) -> str:
    """The text of an error or a note, with the flag for its remedy."""
    return errors.explain(message, FLAGS)
