"""`curator show`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from curator.cli.documents import confirm_layout, open_for_command, require_writable
from curator.cli.options import AsJson, LabelMap, LayoutName, MessageName, Paths, Proto, YoloLines
from curator.cli.output import print_json, print_rows
from curator.errors import CuratorError, explaining, naming


def show(
    paths: Paths,
    index: Annotated[int, Option("--index", metavar="N", help="The record's number, from 0.")] = 0,
    frame: Annotated[int, Option("--frame", metavar="N", help="Which of the record's images, from 0.")] = 0,
    png: Annotated[Path | None, Option("--png", metavar="OUT", help="Write the image as displayed.")] = None,
    as_json: AsJson = False,
    layout: LayoutName = None,
    label_map: LabelMap = None,
    proto: Proto = None,
    message: MessageName = None,
    yolo_lines: YoloLines = None,
) -> None:
    """Print one record: its image size, label, boxes, landmarks, other shapes and features."""
    from curator.dataset.confirming import is_in_doubt
    from curator.dataset.splits import split_of_record
    from curator.dataset.summary import describe_frame
    from curator.layouts.image import pixels
    from curator.messages.values import summary

    with open_for_command(paths, layout, label_map, proto, message, yolo_lines) as document:
        document.dataset.index(until=index + 1 if index >= 0 else None)
        if is_in_doubt(document.dataset, document.layout, index):
            confirm_layout(document)
        shown = document.snapshot.frame(index, max(frame, 0))
        if shown.number != frame:
            raise CuratorError(f"There is no frame {frame}: record {index} has {shown.count}.")
        if png:
            require_writable(png, document.snapshot)
            with naming(f"{document.dataset.name}, record {index}"), explaining(f"write {png}"):
                png.write_bytes(pixels.encode(shown.image.pixels()))
        split = split_of_record(shown.whole, document.snapshot.locate(index)[0])
    facts = describe_frame(shown)
    facts.update(split=split.name, split_is_guessed=split.is_guessed)
    if as_json:
        print_json({"index": index, **facts})
        return
    rows: list[tuple[str, object]] = [("record", index)]
    if split.name:
        rows.append(("split", f"{split.name} (guessed from the path)" if split.is_guessed else split.name))
    if shown.layout.has_image:
        rows.append(("image", facts["image_problem"] or shown.image.description()))
    if (label := facts["label"]) is not None:
        name = facts["label_name"]
        rows.append(("label", label if name in (None, label) else f"{label} ({name})"))
    for number, box in enumerate(facts["boxes"]):
        corners = ", ".join(f"{value:.1f}" for value in box["xyxy"])
        caption = box["name"] or ("" if box["label"] is None else box["label"])
        rows.append((f"box {number}", f"{corners}  {caption}"))
    for shape in facts["shapes"]:
        rows.append((f"{shape['kind']} {shape['object']}", f"{shape['area']:,.1f} square pixels"))
    if facts["class_areas"]:
        shares = (f"{value}: {count:,}" for value, count in facts["class_areas"].items())
        rows.append(("class pixels", "  ".join(shares)))
    if facts["mask_problem"]:
        rows.append(("masks", facts["mask_problem"]))
    for number, points in enumerate(shown.annotation.points):
        rows.append((f"landmarks {number}", "  ".join(f"{x:.1f}, {y:.1f}" for x, y in points)))
    print_rows([*rows, ("features", "")])
    print_rows(((name, summary(feature)) for name, feature in shown.whole.items()), indent=2)
