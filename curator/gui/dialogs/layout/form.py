"""The layout editor's form: one control for each setting of a layout."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any, get_args

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QVBoxLayout, QWidget

from curator.errors import CuratorError
from curator.gui.dialogs import file_dialogs
from curator.gui.dialogs.settings_form import Control, TabbedForm
from curator.gui.dialogs.skeleton import SkeletonPicker
from curator.gui.widgets import controls
from curator.layouts import Layout
from curator.layouts.layout import BoxSpec, Dtype, LandmarkSpec, PolygonSpec, RotatedSpec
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
_AXIS_ORDERS = {
    "Height, width, channels": "hwc",
    "Channels, height, width": "chw",
    "Channels, width, height": "cwh",
}
_SHAPE_SPECS = {"boxes": BoxSpec, "landmarks": LandmarkSpec, "polygons": PolygonSpec, "rotated": RotatedSpec}
"""The sections that a layout may lack."""
_POINT_ORDERS = {
    "x, y, x, y…": "xy",
    "y, x, y, x…": "yx",
    "x, y, visibility": "xyv",
    "x, y and a value to ignore": "xyz",
    "All x, then all y": "planar",
}


class LayoutForm(TabbedForm):
    """Tabs of controls, each named after what it sets: "boxes.units" is `layout.boxes.units`."""

    def __init__(self, features: Sequence[str]) -> None:
        super().__init__(features)
        self._base = Layout("custom")
        self._add_image_tab()
        self._add_boxes_tab()
        self._add_landmarks_tab()
        self._add("Classes", "label.feature", "Record's label", self._feature())
        self._add("Classes", "label.text", "Label's text", self._feature())
        self._add("Classes", "label.names", "Label names", self._names())
        self._add("Classes", "objects.names", "Box class names", self._names())
        self._add_shapes_tab()

    def show_layout(self, layout: Layout) -> None:
        """Set every control from a layout."""
        self._base = layout
        with QSignalBlocker(self):
            for path, control in self._controls.items():
                section, name = path.split(".")
                control.set(getattr(self._base_spec(section), name))
        self.edited.emit()

    def entered_layout(self) -> Layout:
        """Return the layout that the controls describe. Settings that have no control are kept."""
        sections: dict[str, dict[str, Any]] = {}
        for path, value in self._entered().items():
            section, name = path.split(".")
            sections.setdefault(section, {})[name] = value
        sections["image"]["feature"] = sections["image"]["feature"] or ""
        specs = {section: replace(self._base_spec(section), **values) for section, values in sections.items()}
        for section in _SHAPE_SPECS:
            if not specs[section].features:
                specs[section] = None
            if specs[section] != getattr(self._base, section):  # The detected lists may no longer fit.
                specs["objects"] = replace(specs["objects"], lists=())
        return replace(self._base, **specs)

    def _base_spec(self, section: str) -> Any:
        return getattr(self._base, section) or _SHAPE_SPECS[section](())

    def _add_image_tab(self) -> None:
        add = partial(self._add, "Image")
        default_dtype, *other_dtypes = get_args(Dtype)
        dtypes = {default_dtype: None} | {dtype: dtype for dtype in other_dtypes}
        add("image.feature", "Image feature", self._feature())
        add("image.encoding", "Stored as", self._choice(_ENCODINGS))
        add("image.height", "Height", self._dimension())
        add("image.width", "Width", self._dimension())
        add("image.channels", "Channels", self._dimension())
        add("image.shape", "Or a shape feature", self._feature())
        add("image.dtype", "Type of raw values", self._choice(dtypes))
        add("image.channel_order", "Channel order", self._choice({"RGB": "rgb", "BGR": "bgr"}))
        add("image.axis_order", "Axis order", self._choice(_AXIS_ORDERS))
        add("image.levels", "Black and white", self._numbers(Kind.FLOAT, "For floats, such as -1, 1"))
        add("image.root", "Folder of the files", self._folder())

    def _add_boxes_tab(self) -> None:
        add = partial(self._add, "Boxes")
        conventions = {convention.title: name for name, convention in CONVENTIONS.items()}
        add("boxes.features", "One feature, or four", self._feature_list(4))
        add("boxes.convention", "Convention", self._choice(conventions))
        add("boxes.label", "Class ids", self._feature())
        add("boxes.text", "Class texts", self._feature())
        self._add_coordinate_settings("Boxes", "boxes")
        add("objects.prefix", "Prefix of per-box lists", self._text("Such as image/object/"))

    def _add_landmarks_tab(self) -> None:
        add = partial(self._add, "Landmarks")
        picker = SkeletonPicker(is_optional=True)
        picker.choice.currentIndexChanged.connect(self.edited)
        add("landmarks.features", "One feature, or x and y", self._feature_list(2))
        add("landmarks.order", "Order in one feature", self._choice(_POINT_ORDERS))
        add("landmarks.count", "Points to an object", self._number(int, "As many as there are"))
        add("landmarks.skeleton", "Skeleton", Control(picker, lambda: picker.chosen, picker.choose))
        add("landmarks.visibility", "Visibility", self._feature())
        self._add_coordinate_settings("Landmarks", "landmarks")

    def _add_shapes_tab(self) -> None:
        add = partial(self._add, "Shapes")
        add("masks.classes", "Class mask", self._feature())
        add("masks.ignore", "Its value to ignore", self._number(int, "0"))
        add("masks.instances", "One mask for each object", self._feature())
        add("polygons.features", "Polygons' x and y", self._feature_list(2))
        add("polygons.lengths", "Vertices in each polygon", self._feature())
        add("polygons.index", "Or each vertex's object", self._feature())
        add("polygons.parts", "Each vertex's part", self._feature())
        add("polygons.units", "Units of polygons", self._choice(_UNITS))
        add("rotated.features", "Rotated boxes' x and y", self._feature_list(2))
        add("rotated.units", "Units of rotated boxes", self._choice(_UNITS))
        add("objects.label", "Class ids, without boxes", self._feature())
        add("objects.text", "Class texts, without boxes", self._feature())

    def _add_coordinate_settings(self, tab: str, section: str) -> None:
        """Add the controls that every kind of shape has."""
        add = partial(self._add, tab)
        add(f"{section}.units", "Units", self._choice(_UNITS))
        add(f"{section}.packing", "Stored as", self._choice(_PACKINGS))
        add(f"{section}.single", "", self._check("Exactly one in every record"))
        add(f"{section}.placeholder", "Value that means none", self._number(float, "0"))
        add(f"{section}.when_label", "Real only under labels", self._numbers(Kind.INT, "Any label"))

    def _feature_list(self, count: int) -> Control:
        """Make a choice of up to `count` features. A longer list stays as it is until one is changed."""
        holder = QWidget()
        parts = [self._feature() for _ in range(count)]
        column = QVBoxLayout(holder)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        for part in parts:
            column.addWidget(part.widget)
        given: list[str] = []

        def get() -> tuple[str, ...]:
            chosen = [part.get() for part in parts if part.get()]
            return tuple(given if chosen == given[:count] else chosen)

        def show(names: Sequence[str]) -> None:
            given[:] = names
            for part, name in zip_longest(parts, names[:count]):
                part.set(name)

        return Control(holder, get, show)

    def _dimension(self) -> Control:
        """Make a field for a side of the image, which is a number or the feature that holds it."""
        box = controls.choice("", {"": None, **{name: name for name in self._features}})
        field = QLineEdit(placeholderText="A feature, or a number")
        box.setLineEdit(field)
        box.editTextChanged.connect(self.edited)

        def get() -> str | int | None:
            text = field.text().strip()
            if text.isdecimal():
                return int(text)
            if text and text not in self._features:
                raise CuratorError(f"“{text}” is neither a number nor a feature.")
            return text or None

        return Control(box, get, lambda value: field.setText(str(value or "")))

    def _folder(self) -> Control:
        text = self._text("For images stored as paths")
        text.widget.setAccessibleName("Folder")

        def browse() -> None:
            if folder := file_dialogs.folder(self, "Folder of the Image Files"):
                text.set(str(folder))

        return replace(text, widget=controls.row(text.widget, controls.push_button("Choose…", browse)))

    def _names(self) -> Control:
        """Make a field for class names by id. Untouched, it gives back exactly what it was given."""
        field = QPlainTextEdit(
            placeholderText="An id and a name on each line:\n1 cat\n2 dog", tabChangesFocus=True
        )
        field.textChanged.connect(self.edited)
        given: dict[int, str] = {}

        def get() -> dict[int, str]:
            return _parse_names(field.toPlainText()) if field.document().isModified() else dict(given)

        def show(names: Mapping[int, str]) -> None:
            given.clear()
            given.update(names)
            field.setPlainText("\n".join(f"{id_} {name}" for id_, name in sorted(names.items())))

        return Control(field, get, show)


def _parse_names(text: str) -> dict[int, str]:
    names = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        match = re.fullmatch(r"(-?\d{1,18})[\s:]+(.+)", line)
        if match is None:
            raise CuratorError(f"“{line}” is not an id and a name.")
        names[int(match[1])] = match[2]
    return names
