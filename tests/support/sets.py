"""Small annotation sets, and edits of them."""

import pytest

from curator.document import Edit
from curator.layouts import Editor
from curator.save.in_place import SaveAsOnly, save
from tests.support.documents import tree

BOX = [10, 20, 50, 60]
LINE = "0 0.5 0.5 0.2 0.2\n"
NEW_LINE = "0.3 0.5 0.4 0.5\n"
AMBIGUOUS_LINES = "0 0.5 0.5 0.4 0.5 0.45 0.4 0.6 0.6\n" * 3
"""Each is a box with two points in it, or an outline of four."""
SIDES = "<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>30</xmax><ymax>40</ymax></bndbox>"
VOC = f"<annotation><object><name>cat</name>{SIDES}</object></annotation>"
ROWS = "filename,class,xmin,ymin,xmax,ymax\n"


def edit(document, number, method, *arguments):
    editor = Editor(document.snapshot.frame(number))
    getattr(editor, method)(*arguments)
    document.apply(Edit.of_editor(method, number, editor))


def text(path):
    return path.read_bytes().decode()


def coco(*annotations, categories=({"id": 1, "name": "cat"},), image="a.png"):
    rows = [{"id": at + 1, "image_id": 1, "category_id": 1, **each} for at, each in enumerate(annotations)]
    return {"images": [{"id": 1, "file_name": image}], "annotations": rows, "categories": list(categories)}


def labelme(*shapes):
    keys = ("label", "shape_type", "points", "group_id")
    return {"shapes": [dict(zip(keys, shape, strict=False)) for shape in shapes], "imagePath": "a.png"}


def assert_refused(document, folder, words):
    before = tree(folder.parent / "set")
    with pytest.raises(SaveAsOnly, match=words):
        save(document)
    assert tree(folder) == before and document.history.is_modified
