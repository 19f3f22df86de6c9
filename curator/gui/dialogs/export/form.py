"""The export dialog's form: one control for each setting of a plan."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from curator.document import Snapshot
from curator.errors import CuratorError
from curator.export import Plan
from curator.export.conversion import target_layouts
from curator.export.format_options import compressions_for, layouts_for, options_for
from curator.export.formats import FORMATS
from curator.export.option_syntax import pairs_text, parse_pairs, parse_words, words_text
from curator.export.plan import MTCNN_SIDES
from curator.gui.dialogs.settings_form import Control, TabbedForm
from curator.layouts.store import built_in
from curator.messages import Kind
from curator.messages.values import parse_value

_AS_SOURCE = {"As the source": None}
_MEGABYTE = 10**6


class PlanForm(TabbedForm):
    """Tabs of controls, each named after the field of `Plan` that it sets."""

    def __init__(self, features: Sequence[str]) -> None:
        super().__init__(features)
        self._add_format_tab()
        self._add_split_tab()
        self._add_content_tab()
        self._add_images_tab()
        self.consents = {
            "overwrite": self._check("Overwrite existing files"),
            "allow_loss": self._check("Accept the losses"),
            "skip_damaged": self._check("Leave out damaged records"),
        }
        """These belong beside the preview, so the dialog places them."""
        self._controls |= self.consents

    def show_plan(self, plan: Plan) -> None:
        """Set every control from a plan."""
        for name, control in self._controls.items():
            control.set(getattr(plan, name))

    def fit_to_format(self, snapshots: Sequence[Snapshot]) -> None:
        """Show only the settings that the chosen format has for any of these datasets."""
        format_ = self._controls["format"].get()
        self._offer_only("to_layout", {None, *layouts_for(format_)})
        to_layout = self._controls["to_layout"].get()
        options: set[str] = set()
        compressions: set[str] = set()
        candidates: Sequence[Snapshot | None] = snapshots or [None]
        for snapshot in candidates:
            options |= options_for(format_, to_layout, snapshot)
            compressions |= compressions_for(format_, to_layout, snapshot)
        if "compression" in options:
            self._offer_only("compression", {None, *compressions})
        if not self._controls["mtcnn_crops"].get():
            options.discard("mtcnn_ratios")
        self.show_only(options)
        self._mark_tabs_in_use()

    def entered_plan(self) -> Plan:
        """Return the plan that the controls describe. Raises `CuratorError` for a bad entry."""
        return Plan(**self._entered())

    def _mark_tabs_in_use(self) -> None:
        """Put a dot on each tab that has a setting in force, so that a remembered one is not overlooked."""
        default = Plan()
        in_use = []
        for name, control in self._controls.items():
            with suppress(CuratorError):
                if name not in self._hidden and control.get() != getattr(default, name):
                    in_use.append(control.widget)
        for position, (title, form) in enumerate(self._forms.items()):
            is_used = any(form.indexOf(widget) >= 0 for widget in in_use)
            self.setTabText(position, f"{title} •" if is_used else title)

    def _add_format_tab(self) -> None:
        add = partial(self._add, "Format")
        formats = {title: name for name, title in FORMATS.items()}
        layouts = dict(sorted((built_in()[name].title, name) for name in target_layouts()))
        compressions = {"None": "none", "GZIP": "gzip", "ZLIB": "zlib"}
        dialects = {"BVLC": "bvlc", "Tutorial": "tutorial"}
        datum_contents = {"Raw pixels": "raw", "Image files": "encoded"}
        add("format", "Format", self._choice(_AS_SOURCE | formats))
        add("to_layout", "Layout", self._choice(_AS_SOURCE | layouts))
        add("compression", "Compression", self._choice(_AS_SOURCE | compressions))
        add("dialect", "Caffe dialect", self._choice(_AS_SOURCE | dialects))
        add("datums", "Datums hold", self._choice(_AS_SOURCE | datum_contents))
        add("write_label_map", "", self._check("Write a label map"))
        add("index_files", "", self._check("Write index files (DALI)"))
        add("manifest", "", self._check("Write a manifest with hashes"))

    def _add_split_tab(self) -> None:
        add = partial(self._add, "Split and Shard")
        own_splits = {"As is usual for the format": None, "Keep": True, "Merge": False}
        add("keep_splits", "Its own splits", self._choice(own_splits))
        add("split", "Split", self._pairs("train=0.8, val=0.2", partial(parse_value, Kind.FLOAT)))
        add("stratify", "", self._check("Give each split its share of every class"))
        add("group_duplicates", "", self._check("Keep duplicate images in one split"))
        add("group_by", "Keep together by", self._feature())
        add(
            "group_scenes",
            "Or by scene",
            self._optional(Kind.FLOAT, None, "How alike embeddings are, such as 0.9"),
        )
        add("shuffle", "", self._check("Shuffle"))
        add("seed", "Seed", self._optional(Kind.INT, 0))
        add("shards", "Shards of each split", self._optional(Kind.INT, 1))
        add("shard_size", "Or megabytes a shard", self._megabytes())

    def _add_content_tab(self) -> None:
        add = partial(self._add, "Classes and Features")
        add("where", "Only where", self._text("An SQL condition"))
        add("balance", "", self._check("Cut every class down to the rarest"))
        add("per_class", "Most of a class", self._optional(Kind.INT, None, "No limit"))
        add("sample", "Fraction to keep", self._optional(Kind.FLOAT, None, "All"))
        add(
            "diverse",
            "Diverse sample",
            self._optional(Kind.INT, None, "How many records, by their embeddings"),
        )
        add("remap_classes", "Remap or merge", self._pairs("kitten=cat, 7=2", str))
        add("renumber_classes", "", self._check("Renumber the classes without gaps"))
        add("polygons_to_masks", "", self._check("Store each polygon as a PNG mask"))
        add("keep_features", "Keep only features", self._words("image/*, label"))
        add("drop_features", "Drop features", self._words("image/object/mask"))
        add("rename_features", "Rename features", self._pairs("old=new", str))

    def _add_images_tab(self) -> None:
        add = partial(self._add, "Images")
        crops = {"No": None} | {f"{side} × {side}": side for side in MTCNN_SIDES} | {"All three sizes": "all"}
        add("resize", "Resize", self._text("640x480, or the longer side"))
        add("reencode", "Re-encode", self._choice({"No": None, "JPEG": "jpeg", "PNG": "png"}))
        add("quality", "JPEG quality", self._optional(Kind.INT, Plan().quality))
        add("mirror", "", self._check("Add a mirrored copy of each record"))
        add("crop_objects", "", self._check("Crop each object to a record"))
        add("mtcnn_crops", "MTCNN training crops", self._choice(crops))
        ratios = self._pairs("negative=3, positive=1, part=1, landmark=2", partial(parse_value, Kind.FLOAT))
        add("mtcnn_ratios", "Ratios of the crops", ratios)

    def _optional(self, kind: Kind, default: float | None, hint: str = "") -> Control:
        """Make a field for a number, which is the default while it is empty."""
        text = self._text(hint or str(default))
        return Control(
            text.widget,
            lambda: parse_value(kind, text.get()) if text.get() else default,
            lambda value: text.set("" if value == default else str(value)),
        )

    def _megabytes(self) -> Control:
        """Make a field that shows a number of bytes as megabytes."""
        number = self._optional(Kind.FLOAT, None, "Any size")

        def get() -> int | None:
            megabytes: float | None = number.get()
            if megabytes is None:
                return None
            if not 0 < megabytes < 1e9:
                raise CuratorError("give a size above zero.")
            return round(megabytes * _MEGABYTE)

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
