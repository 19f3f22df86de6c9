"""Random edits of each format. The saved files must be those that the set's own author would have written."""

import csv
import io
import json
import random
from dataclasses import dataclass, field
from xml.etree import ElementTree

import pytest
import yaml
from PIL import Image

from curator.document import Edit
from curator.layouts import Editor
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.documents import drop, tree

WIDTH, HEIGHT = 200, 100
NAMES = ["cat", "dog", "ñu"]


@dataclass
class Thing:
    id: int
    name: str
    box: list
    is_new: bool = False


@dataclass
class Picture:
    stem: str
    things: list = field(default_factory=list)


class Author:
    """Writes a set in one of its format's many styles, and reads it with that format's own library."""

    fraction = (0.25, 0.75)
    """What the low and the high sides of a box end in."""
    entry = ""

    def __init__(self, rng):
        self.line_end = rng.choice(["\n", "\r\n"])
        self.encoding = rng.choice(["utf-8", "utf-8-sig"])
        self.variant = rng.randrange(3)

    def files(self, pictures):
        texts = self.texts(pictures).items()
        return {name: text.replace("\n", self.line_end).encode(self.encoding) for name, text in texts}

    def read_text(self, path):
        return path.read_text(self.encoding)

    def dumps(self, value):
        return json.dumps(
            value, **[{"indent": 2}, {"separators": (",", ":")}, {"indent": "\t"}][self.variant]
        )


class Coco(Author):
    entry = "ann.json"

    def texts(self, pictures):
        annotations = []
        for picture in pictures:
            for thing in picture.things:
                left, top, right, bottom = thing.box
                row = {
                    "id": thing.id,
                    "image_id": picture.stem,
                    "bbox": [left, top, right - left, bottom - top],
                }
                row |= {
                    "category_id": 3 * NAMES.index(thing.name) + 2,
                    "area": (right - left) * (bottom - top),
                }
                annotations.append(row | ({} if thing.is_new else {"mine": {"k": [1e-30, "]}"]}}))
        images = [{"id": each.stem, "file_name": f"{each.stem}.png"} for each in pictures]
        categories = [{"id": 3 * at + 2, "name": name} for at, name in enumerate(NAMES)]
        annotations.sort(key=lambda row: row["id"])
        data = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
        return {"ann.json": self.dumps(data)}

    def read(self, folder, stem):
        from pycocotools.coco import COCO

        coco = COCO()
        coco.dataset = json.loads(self.read_text(folder / "ann.json"))
        coco.createIndex()
        rows = [(coco.cats[each["category_id"]]["name"], *each["bbox"]) for each in coco.imgToAnns[stem]]
        return [(name, [x, y, x + width, y + height]) for name, x, y, width, height in rows]


class Labelme(Author):
    def texts(self, pictures):
        def shape(thing):
            corners = [thing.box[:2], thing.box[2:]]
            points = corners if thing.is_new or thing.id % 2 else corners[::-1]
            flags = {} if thing.is_new else {"odd": True}
            return {
                "label": thing.name,
                "points": points,
                "group_id": None,
                "shape_type": "rectangle",
                "flags": flags,
            }

        line = {"label": "x", "points": [[0.5, 1.5]], "group_id": None, "shape_type": "line", "flags": {}}
        return {
            f"{each.stem}.json": self.dumps(
                {"shapes": [line, *map(shape, each.things)], "imagePath": f"{each.stem}.png"}
            )
            for each in pictures
        }

    def read(self, folder, stem):
        shapes = json.loads(self.read_text(folder / f"{stem}.json"))["shapes"][1:]
        return [(each["label"], [*min(each["points"]), *max(each["points"])]) for each in shapes]


class Voc(Author):
    fraction = (0, 0)

    def texts(self, pictures):
        step = ["\t", "  ", "    "][self.variant]
        texts = {"ImageSets/Main/train.txt": "".join(f"{each.stem}\n" for each in pictures)}
        for picture in pictures:
            lines = [
                "<annotation verified='yes'>",
                "\t<!-- <object> -->",
                f"\t<filename>{picture.stem}.png</filename>",
            ]
            for thing in picture.things:
                lines += ["\t<object>", f"\t\t<name>{thing.name}</name>", "\t\t<difficult>0</difficult>"]
                lines += [] if thing.is_new else ["\t\t<mine a='>'/>"]
                sides = dict(zip(["xmin", "ymin", "xmax", "ymax"], thing.box, strict=True))
                lines += ["\t\t<bndbox>", *(f"\t\t\t<{tag}>{sides[tag]}</{tag}>" for tag in sorted(sides))]
                lines += ["\t\t</bndbox>", "\t</object>"]
            texts[f"Annotations/{picture.stem}.xml"] = "\n".join([*lines, "</annotation>"]).replace(
                "\t", step
            )
        return texts

    def read(self, folder, stem):
        tags = ["xmin", "ymin", "xmax", "ymax"]
        objects = ElementTree.parse(folder / "Annotations" / f"{stem}.xml").findall("object")
        return [
            (each.findtext("name"), [int(each.findtext(f"bndbox/{tag}")) for tag in tags]) for each in objects
        ]


class Yolo(Author):
    entry = "data.yaml"

    def texts(self, pictures):
        texts = {"data.yaml": f"train: train.txt  # mine\nnames: [{', '.join(NAMES)}]\n"}
        texts["train.txt"] = "".join(f"./{each.stem}.png\n" for each in pictures)
        for picture in pictures:
            lines = []
            for thing in picture.things:
                left, top, right, bottom = thing.box
                values = [(left + right) / 2 / WIDTH, (top + bottom) / 2 / HEIGHT]
                values += [(right - left) / WIDTH, (bottom - top) / HEIGHT]
                words = [str(NAMES.index(thing.name)), *(f"{value:.6f}" for value in values)]
                lines.append([" ", "\t", "  "][self.variant].join(words) + "\n")
            texts[f"{picture.stem}.txt"] = "".join(lines)
        return texts

    def read(self, folder, stem):
        """Read by Ultralytics' rules: five columns, fractions, and classes that are listed."""
        names = yaml.safe_load(self.read_text(folder / "data.yaml"))["names"]
        things = []
        for line in self.read_text(folder / f"{stem}.txt").splitlines():
            id_, x, y, width, height = map(float, line.split())
            assert 0 <= min(id_, x, y, width, height) <= max(x, y, width, height) <= 1
            sides = [(x - width / 2) * WIDTH, (y - height / 2) * HEIGHT]
            sides += [(x + width / 2) * WIDTH, (y + height / 2) * HEIGHT]
            things.append((names[int(id_)], [round(side, 2) for side in sides]))
        return things


class Csv(Author):
    entry = "boxes.csv"
    fraction = (0, 0)

    def texts(self, pictures):
        out = io.StringIO()
        quoting = csv.QUOTE_NONNUMERIC if self.variant else csv.QUOTE_MINIMAL
        writer = csv.writer(out, delimiter=",;\t"[self.variant], quoting=quoting, lineterminator="\n")
        writer.writerow(["filename", "source", "class", "xmin", "ymin", "xmax", "ymax", "note"])
        for picture in pictures:
            for thing in picture.things:
                note = "" if thing.is_new else f"note {thing.id}"
                writer.writerow([f"{picture.stem}.png", 'a, "b"', thing.name, *thing.box, note])
        return {"boxes.csv": out.getvalue()}

    def read(self, folder, stem):
        rows = csv.DictReader(
            io.StringIO(self.read_text(folder / "boxes.csv")), delimiter=",;\t"[self.variant]
        )
        own = [row for row in rows if row["filename"] == f"{stem}.png"]
        return [(row["class"], [int(row[side]) for side in ("xmin", "ymin", "xmax", "ymax")]) for row in own]


def random_box(rng, author):
    low, high = author.fraction
    corner = [rng.randrange(90) + low, rng.randrange(40) + low]
    return [*corner, rng.randrange(100, 199) + high, rng.randrange(50, 99) + high]


def edit_randomly(rng, document, number, picture, author):
    """Make one edit in the document, and the same in the picture."""
    editor = Editor(document.snapshot.frame(number))
    at = rng.randrange(len(picture.things))
    action = rng.choice(["move", "nudge", "class", "delete", "add", "undone"])
    box = random_box(rng, author)
    name = rng.choice(NAMES)
    if action in ("move", "nudge"):
        picture.things[at].box = box if action == "move" else [box[0], *picture.things[at].box[1:]]
        editor.move_box(at, picture.things[at].box)
    elif action == "class":
        picture.things[at].name = name
        editor.set_class([at], name)
    elif action == "delete" and len(picture.things) > 1:
        del picture.things[at]
        editor.delete([at])
    elif action == "add":
        picture.things.append(Thing(0, name, box, is_new=True))
        editor.add_box(box, name)
    elif action == "undone":
        editor.delete([at])
    document.apply(Edit.of_editor(action, number, editor))
    if action == "undone":
        document.undo()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", [Coco, Labelme, Voc, Yolo, Csv])
def test_only_the_edited_values_change(tmp_path, kind, seed):
    rng = random.Random(seed)
    author = kind(rng)
    folder = tmp_path / "set"
    pictures = [Picture(stem) for stem in "abcde"]
    for id_ in range(15):
        pictures[id_ % 5].things.append(Thing(id_ + 1, NAMES[id_ % 3], random_box(rng, author)))
    for name, data in author.files(pictures).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    for picture in pictures:
        Image.new("L", (WIDTH, HEIGHT)).save(folder / f"{picture.stem}.png")
    photo = (folder / "a.png").read_bytes()

    with open_document([folder / author.entry]) as document:
        document.dataset.index()
        for number in rng.choices(range(4), k=14):
            edit_randomly(rng, document, number, pictures[number], author)
        dropped = rng.randrange(5)
        document.apply(drop([dropped]))
        save(document)
        assert not document.history.is_modified

    gone = pictures.pop(dropped)
    new_things = [thing for picture in pictures for thing in picture.things if thing.is_new]
    for id_, thing in enumerate(new_things, 16):
        thing.id = id_
    for picture in pictures:
        assert author.read(folder, picture.stem) == [(thing.name, thing.box) for thing in picture.things]
    wanted = author.files(pictures) | {f"{picture.stem}.png": photo for picture in pictures}
    assert {
        name.replace("\\", "/"): data for name, data in tree(folder).items() if data is not False
    } == wanted
    assert (tmp_path / ".set-dropped" / f"{gone.stem}.png").read_bytes() == photo
