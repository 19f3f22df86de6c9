"""The layout editor's form: one control for each setting of a layout."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from PySide6.QtWidgets import (
    QLineEdit,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from curator.errors import CuratorError
from curator.gui.dialogs.add_annotations import SkeletonPicker
from curator.gui.widgets import controls
from curator.gui.widgets import file_dialogs as choosers
from curator.gui.widgets.settings_form import Control, TabbedForm
from curator.layouts import Layout
from curator.layouts.layout import BoxSpec, Dtype, LandmarkSpec
from curator.layouts.shapes.box_conventions import CONVENTIONS
from curator.messages import Kind

_ENCODINGS = {
    "Decide by content": "auto",
    "An encoded file (JPEG, PNG…)": "encoded",
    "Raw pixels, or a list of numbers": "raw",
    "Raw pixels, compressed with ZLIB": "zlib",
    "A serialized tensor": "tensor",
    "Base64 text": "base64",
    "The path of a file": "path",
    "A Caffe blob": "blob",
}
_UNITS = {"Fractions of the image": "fractions", "Pixels": "pixels"}
_PACKINGS = {"A list of numbers": "list", "A serialized tensor": "tensor"} | {
    f"{dtype} values inside bytes": dtype for dtype in ("float32", "float64", "int32", "int64")
}
_ORDERS = {
    "x, y, x, y…": "xy",
    "y, x, y, x…": "yx",
    "x, y, visibility": "xyv",
    "x, y and a value to ignore": "xyz",
    "All x, then all y": "planar",
}


class LayoutForm(TabbedForm):
    def __init__(self, features: Sequence[str]) -> None:
        super().__init__(features)
        self._base = Layout("custom")
        self._add_image()
        for tab, section in (("Boxes", "boxes"), ("Landmarks", "landmarks")):
            self._add_coordinates(tab, section)
        self._add("Classes", "label.feature", "Record's label", self._feature())
        self._add("Classes", "label.text", "Label's text", self._feature())
        self._add("Classes", "label.names", "Label names", self._names())
        self._add("Classes", "objects.names", "Box class names", self._names())
        self._add("Masks", "masks.classes", "Class mask", self._feature())
        self._add("Masks", "masks.instances", "One mask for each object", self._feature())

    def show_layout(self, layout: Layout) -> None:
        self._base = layout
        blocked = self.blockSignals(True)
        for path, control in self._controls.items():
            section, name = path.split(".")
            control.set(getattr(self._spec(section), name))
        self.blockSignals(blocked)
        self.edited.emit()

    def entered_layout(self) -> Layout:
        """Settings that the form has no control for are kept."""
        values: dict[str, dict[str, Any]] = {}
        for path, value in self._entered().items():
            section, name = path.split(".")
            values.setdefault(section, {})[name] = value
        values["image"]["feature"] = values["image"]["feature"] or ""
        specs = {section: replace(self._spec(section), **settings) for section, settings in values.items()}
        for section in ("boxes", "landmarks"):
            specs[section] = specs[section] if specs[section].features else None
            if specs[section] != getattr(self._base, section):  # What was learnt may no longer hold.
                specs["objects"] = replace(specs["objects"], lists=())
        return replace(self._base, **specs)

    def _spec(self, section: str) -> Any:
        return getattr(self._base, section) or {"boxes": BoxSpec, "landmarks": LandmarkSpec}[section](())

    def _add_image(self) -> None:
        dtypes: dict[str, object] = {"uint8": None, **{dtype: dtype for dtype in get_args(Dtype)[1:]}}
        for path, title, control in (
            ("feature", "Image feature", self._feature()),
            ("encoding", "Stored as", self._choice(_ENCODINGS)),
            ("height", "Height", self._dimension()),
            ("width", "Width", self._dimension()),
            ("channels", "Channels", self._dimension()),
            ("shape", "Or a shape feature", self._feature()),
            ("dtype", "Type of raw values", self._choice(dtypes)),
            ("channel_order", "Channel order", self._choice({"RGB": "rgb", "BGR": "bgr"})),
            (
                "axis_order",
                "Axis order",
                self._choice({"Height, width, channels": "hwc", "Channels, height, width": "chw"}),
            ),
            ("levels", "Black and white", self._numbers(Kind.FLOAT, "For floats, such as -1, 1")),
            ("root", "Folder of the files", self._folder()),
        ):
            self._add("Image", f"image.{path}", title, control)

    def _add_coordinates(self, tab: str, section: str) -> None:
        if section == "boxes":
            own = [
                ("features", "One feature, or four", self._several(4)),
                (
                    "convention",
                    "Convention",
                    self._choice({pair.title: name for name, pair in CONVENTIONS.items()}),
                ),
                ("label", "Class ids", self._feature()),
                ("text", "Class texts", self._feature()),
            ]
        else:
            picker = SkeletonPicker("None")
            picker.choice.currentIndexChanged.connect(self.edited)
            own = [
                ("features", "One feature, or x and y", self._several(2)),
                ("order", "Order in one feature", self._choice(_ORDERS)),
                ("count", "Points to an object", self._number(int, "As many as there are")),
                ("skeleton", "Skeleton", Control(picker, lambda: picker.chosen, picker.choose)),
                ("visibility", "Visibility", self._feature()),
            ]
        for path, title, control in (
            *own,
            ("units", "Units", self._choice(_UNITS)),
            ("packing", "Stored as", self._choice(_PACKINGS)),
            ("single", "", self._check("Exactly one in every record")),
            ("placeholder", "Value that means none", self._number(float, "0")),
            ("when_label", "Real only under labels", self._numbers(Kind.INT, "Any label")),
        ):
            self._add(tab, f"{section}.{path}", title, control)
        if section == "boxes":
            self._add(tab, "objects.prefix", "Prefix of per-box lists", self._text("Such as image/object/"))

    def _several(self, count: int) -> Control:
        """A longer list than there are boxes for stays as it is until one of them is changed."""
        holder = QWidget()
        parts = [self._feature() for _ in range(count)]
        column = QVBoxLayout(holder)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        for part in parts:
            column.addWidget(part.widget)
        given: list[str] = []

        def get() -> tuple[str, ...]:
            chosen = [name for part in parts if (name := part.get())]
            return tuple(given if chosen == given[:count] else chosen)

        def show(names: Sequence[str]) -> None:
            given[:] = names
            for part, name in zip(parts, [*names, *[None] * count], strict=False):
                part.set(name)

        return Control(holder, get, show)

    def _dimension(self) -> Control:
        box = controls.choice("", {"": None, **{name: name for name in self._features}})
        field = QLineEdit(placeholderText="A feature, or a number")
        box.setLineEdit(field)
        box.editTextChanged.connect(self.edited)

        def get() -> str | int | None:
            text = field.text().strip()
            if text and not text.isdecimal() and text not in self._features:
                raise CuratorError(f"“{text}” is neither a number nor a feature.")
            return int(text) if text.isdecimal() else text or None

        return Control(box, get, lambda value: field.setText(str(value or "")))

    def _folder(self) -> Control:
        text = self._text("For images stored as paths")
        text.widget.setAccessibleName("Folder")

        def browse() -> None:
            if folder := choosers.folder(self, "Folder of the Image Files"):
                text.set(str(folder))

        return replace(text, widget=controls.row(text.widget, controls.push_button("Choose…", browse)))

    def _names(self) -> Control:
        field = QPlainTextEdit(
            placeholderText="An id and a name on each line:\n1 cat\n2 dog", tabChangesFocus=True
        )
        field.textChanged.connect(self.edited)
        given: dict[int, str] = {}

        def get() -> dict[int, str]:
            if not field.document().isModified():
                return dict(given)
            lines = [line.strip() for line in field.toPlainText().splitlines() if line.strip()]
            pairs = [re.fullmatch(r"(-?\d{1,18})[\s:]+(.+)", line) for line in lines]
            if None in pairs:
                raise CuratorError(f"“{lines[pairs.index(None)]}” is not an id and a name.")
            return {int(pair[1]): pair[2] for pair in pairs if pair}

        def show(names: Mapping[int, str]) -> None:
            given.clear()
            given.update(names)
            field.setPlainText("\n".join(f"{id_} {name}" for id_, name in sorted(names.items())))

        return Control(field, get, show)
