"""The arguments that the commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from curator.remote import locate

PATHS_HELP = (
    "Files, database folders, folders of shards, globs or name@N, here or at a URL. They make one dataset."
)

Paths = Annotated[list[str], Argument(metavar="PATH…", help=PATHS_HELP, show_default=False)]
LayoutName = Annotated[
    str | None, Option("--layout", metavar="NAME|FILE", help="The layout to use instead of the detected one.")
]
LabelMap = Annotated[
    Path | None,
    Option("--label-map", metavar="FILE", parser=locate, help="Class names: pbtxt, prototxt or a list."),
]
Proto = Annotated[
    Path | None,
    Option("--proto", metavar="FILE", help="A .proto or descriptor set that defines the records."),
]
MessageName = Annotated[
    str | None, Option("--message", metavar="NAME", help="The message to use instead of the detected one.")
]
YoloLines = Annotated[
    str | None,
    Option(
        "--yolo-lines", metavar="KIND", help="What YOLO's lines are: box, pose, face, outline or rotated."
    ),
]
Where = Annotated[
    str, Option(metavar="SQL", help="Only the records that match, such as “label = 1 and box.width < 8”.")
]
ReviewFile = Annotated[
    Path | None,
    Option("--review", metavar="FILE", help="Take a review's edits, tags, dismissals and layout first."),
]
SkipUnmatched = Annotated[
    bool, Option("--skip-unmatched", help="Leave out the edits whose records are missing or have changed.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Do the work on this Dask cluster, such as tcp://head:8786.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
