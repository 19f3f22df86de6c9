"""Layouts as TOML: the built-in ones, the user's own, and any file."""

import functools
import re
from dataclasses import replace
from pathlib import Path

from curator import folders, schema
from curator.errors import CuratorError
from curator.layouts.layout import Layout
from curator.layouts.specs import TFDS_TRAITS, Traits

VERSION = 1
_MAX_COUNT = 16_000_000


def read_layout(path: Path) -> Layout:
    """Read and check a layout's TOML file."""
    return with_implied_traits(schema.read_toml(path, Layout, VERSION, validate))


def with_implied_traits(layout: Layout) -> Layout:
    """Give a stored layout that states no traits those of its name, as Curator 0.1 understood it."""
    if layout.traits != Traits():
        return layout
    if layout.name in built_in():
        return replace(layout, traits=built_in()[layout.name].traits)
    if layout.name == "tfds":
        return replace(layout, traits=TFDS_TRAITS)
    return replace(layout, traits=Traits(holds_crops=layout.name.startswith("mtcnn")))


def validate(layout: Layout) -> None:
    """Refuse a layout whose settings are out of range."""
    if not layout.name:
        raise CuratorError("a layout needs a name.")
    if layout.boxes and len(layout.boxes.features) not in (1, 4):
        raise CuratorError("boxes take one feature or four.")
    points = layout.landmarks
    if points and len(points.features) != 1 and (not points.features or len(points.features) % 2):
        raise CuratorError("landmarks take one feature, or pairs of an x and a y feature.")
    if any(spec and len(spec.features) != 2 for spec in (layout.polygons, layout.rotated)):
        raise CuratorError("polygons and rotated boxes take an x and a y feature.")
    if layout.polygons and bool(layout.polygons.lengths) == bool(layout.polygons.index):
        raise CuratorError("polygons take either “lengths” or “index”.")
    counts = [layout.image.height, layout.image.width, layout.image.channels]
    counts += [each.stride for each in layout.objects.lists]
    if points and points.count:
        counts.append(points.count)
    if any(isinstance(count, int) and not 0 < count < _MAX_COUNT for count in counts):
        raise CuratorError("sizes, counts and strides must be positive, and under 16 million.")
    levels = layout.image.levels
    if levels and not (len(levels) == 2 and levels[0] < levels[1]):
        raise CuratorError("“image.levels” must be a lower and a higher value.")


def write_layout(path: Path, layout: Layout) -> None:
    schema.write_toml(path, layout, VERSION)


@functools.cache
def built_in() -> dict[str, Layout]:
    """The layouts that come with Curator, by name."""
    paths = sorted((folders.resources() / "layouts").glob("*.toml"))
    layouts = [schema.read_toml(path, Layout, VERSION, validate) for path in paths]
    return {layout.name: layout for layout in layouts}


def saved() -> dict[str, Layout]:
    """The user's layouts, newest first."""
    paths = sorted(folders.config("layouts").glob("*.toml"), key=lambda path: -path.lstat().st_mtime_ns)
    layouts: dict[str, Layout] = {}
    for layout in schema.read_each(paths, read_layout):
        layouts.setdefault(layout.name, layout)
    return layouts


def save(layout: Layout, title: str) -> Layout:
    """Keep a layout among the user's own, under a name made from `title`."""
    name = re.sub(r"\W+", "-", title.lower()).strip("-")[:80] or "layout"
    layout = replace(layout, name=f"my-{name}" if name in built_in() else name, title=title)
    validate(layout)
    write_layout(folders.config("layouts", f"{layout.name}.toml"), layout)
    return layout


def find_layout(name_or_file: str | Path) -> Layout:
    """Find a saved or built-in layout by name, or else read the file of that name."""
    known = {**built_in(), **saved()}
    if isinstance(name_or_file, str) and name_or_file in known:
        return known[name_or_file]
    if Path(name_or_file).is_file():
        return read_layout(Path(name_or_file))
    names = ", ".join(known)
    raise CuratorError(f"“{name_or_file}” is neither a file nor a layout. The layouts are {names}.")
