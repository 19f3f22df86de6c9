"""The export dialog's form: one control for each setting of a plan."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from curator.errors import CuratorError
from curator.export import Plan
from curator.export.conversion import target_layouts
from curator.export.formats import FORMATS
from curator.export.option_syntax import pairs_text, parse_pairs, parse_words, words_text
from curator.export.plan import MTCNN_SIDES
from curator.gui.widgets.settings_form import Control, TabbedForm
from curator.layouts.store import built_in
from curator.messages import Kind
from curator.messages.values import parse_value

_SAME = {"As the source": None}
_MEGABYTE = 10**6


class PlanForm(TabbedForm):
    def __init__(self, features: Sequence[str]) -> None:
        super().__init__(features)
        layouts = {built_in()[name].title: name for name in target_layouts()}
        crops = {"No": None} | {f"{side} × {side}": side for side in MTCNN_SIDES}
        tabs = {
            "Format": (
                ("format", "Format", self._choice(_SAME | {title: name for name, title in FORMATS.items()})),
                ("to_layout", "Layout", self._choice(_SAME | layouts)),
                (
                    "compression",
                    "Compression",
                    self._choice(_SAME | {"None": "none", "GZIP": "gzip", "ZLIB": "zlib"}),
                ),
                ("dialect", "Caffe dialect", self._choice(_SAME | {"BVLC": "bvlc", "Tutorial": "tutorial"})),
                (
                    "datums",
                    "Datums hold",
                    self._choice(_SAME | {"Raw pixels": "raw", "Image files": "encoded"}),
                ),
                ("write_label_map", "", self._check("Write a label map")),
                ("index_files", "", self._check("Write index files (DALI)")),
                ("manifest", "", self._check("Write a manifest with hashes")),
            ),
            "Split and Shard": (
                (
                    "split",
                    "Split",
                    self._pairs("train=0.8, val=0.2", lambda text: parse_value(Kind.FLOAT, text)),
                ),
                ("stratify", "", self._check("Give each split its share of every class")),
                ("group_duplicates", "", self._check("Keep duplicate images in one split")),
                ("group_by", "Keep together by", self._feature()),
                ("shuffle", "", self._check("Shuffle")),
                ("seed", "Seed", self._optional(Kind.INT, 0)),
                ("shards", "Shards of each split", self._optional(Kind.INT, 1)),
                ("shard_size", "Or megabytes a shard", self._megabytes()),
            ),
            "Classes and Features": (
                ("where", "Only where", self._text("An SQL condition")),
                ("balance", "", self._check("Cut every class down to the rarest")),
                ("per_class", "Most of a class", self._optional(Kind.INT, None, "No limit")),
                ("sample", "Fraction to keep", self._optional(Kind.FLOAT, None, "All")),
                ("remap_classes", "Remap or merge", self._pairs("kitten=cat, 7=2", str)),
                ("keep_features", "Keep only features", self._words("image/*, label")),
                ("drop_features", "Drop features", self._words("image/object/mask")),
                ("rename_features", "Rename features", self._pairs("old=new", str)),
            ),
            "Images": (
                ("resize", "Resize", self._text("640x480, or the longer side")),
                ("reencode", "Re-encode", self._choice({"No": None, "JPEG": "jpeg", "PNG": "png"})),
                ("quality", "JPEG quality", self._optional(Kind.INT, Plan().quality)),
                ("mirror", "", self._check("Add a mirrored copy of each record")),
                ("crop_objects", "", self._check("Crop each object to a record")),
                ("mtcnn_crops", "MTCNN training crops", self._choice(crops)),
            ),
        }
        for tab, rows in tabs.items():
            for name, title, control in rows:
                self._add(tab, name, title, control)
        self.consents = {
            "overwrite": self._check("Overwrite existing files"),
            "allow_loss": self._check("Accept the losses"),
            "skip_damaged": self._check("Leave out damaged records"),
        }
        """These belong beside the preview, so the dialog places them."""
        self._controls |= self.consents

    def show_plan(self, plan: Plan) -> None:
        for name, control in self._controls.items():
            control.set(getattr(plan, name))

    def entered_plan(self) -> Plan:
        return Plan(**self._entered())

    def _optional(self, kind: Kind, default: float | None, hint: str = "") -> Control:
        text = self._text(hint or str(default))
        return Control(
            text.widget,
            lambda: parse_value(kind, text.get()) if text.get() else default,
            lambda value: text.set("" if value == default else str(value)),
        )

    def _megabytes(self) -> Control:
        number = self._optional(Kind.FLOAT, None, "Any size")

        def get() -> int | None:
            if (megabytes := number.get()) is not None and not 0 < megabytes < 1e9:
                raise CuratorError("give a size above zero.")
            return None if megabytes is None else round(megabytes * _MEGABYTE)

        return Control(number.widget, get, lambda size: number.set(size and size / _MEGABYTE))

    def _words(self, example: str) -> Control:
        text = self._text(f"Such as {example}")
        return Control(
            text.widget, lambda: parse_words(text.get() or ""), lambda words: text.set(words_text(words))
        )

    def _pairs(self, example: str, convert: Callable[[str], Any]) -> Control:
        text = self._text(f"Such as {example}")

        def get() -> Mapping[str, Any]:
            return {name: convert(value) for name, value in parse_pairs(text.get() or "").items()}

        return Control(text.widget, get, lambda pairs: text.set(pairs_text(pairs)))
