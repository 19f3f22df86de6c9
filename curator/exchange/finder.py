"""From the name in an annotation file to the image, wherever such sets keep it."""

import os
import re
from collections import defaultdict
from pathlib import Path

from curator.exchange.survey import MISSING, Survey, fold_name
from curator.exchange.vocabulary import IMAGE_SUFFIX

_IMAGE_FOLDERS = ("", "images", "JPEGImages", "img", "imgs", "data")
_ANNOTATION_FOLDER = re.compile(r"labels?|ann|annos?|annots?|annotations?\w*|xmls?|jsons?|\w*_split", re.I)
_LEVELS_UP = 3


class ImageFinder:
    """Finds images by the names that annotation files give, and notes those that are missing."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._places: dict[tuple[Path, str], list[Path]] = {}
        self._lists: dict[Path, tuple[Path, str]] = {}
        """The folder and stem of each file that names many images."""
        self._indexes: dict[Path, dict[str, list[Path]]] = {}

    def find_listed(self, name: str, source: Path) -> Path | None:
        """Find an image that a file of many names. That file's name may tell its split's folder."""
        if source not in self._lists:
            self._lists[source] = source.parent, source.stem
        return self._note_if_missing(self._find(name, *self._lists[source]), name)

    def find_paired(self, source: Path, stated: str = "", required: bool = True) -> Path | None:
        """Find the image of a file that describes just one.

        The two are renamed together, so the file's own name counts before the one that it states.
        """
        places = self._likely_folders(source.parent, "")
        near = next(filter(None, (self._find_by_stem(place, source.stem) for place in places[:2])), None)
        names = filter(None, (stated, f"{source.stem}.jpg"))
        found = near or next(filter(None, (self._find(name, source.parent, "") for name in names)), None)
        return self._note_if_missing(found, stated or source.stem) if required else found

    def find_inside(self, folder: Path, name: str) -> Path | None:
        """Find an image that can only be in one folder."""
        return self._note_if_missing(self._find_in(folder, [name]), name)

    def _note_if_missing(self, found: Path | None, name: str) -> Path | None:
        if found is None:
            self._survey.note(MISSING, name)
        return found

    def _find(self, name: str, folder: Path, hint: str) -> Path | None:
        """Find an image by its stated path.

        A path may be another machine's, so ever shorter ends of it are tried.
        """
        name = name.strip().replace("\\", "/")
        parts = [part for part in name.split("/") if part]
        if not parts or "\0" in name:
            return None
        is_local = os.path.isabs(name) and not name.startswith("//")  # noqa: PTH117 - asked of every image.
        found = self._find_in(Path(name).parent, parts[-1:]) if is_local else None
        if found:
            return found
        for skip in range(len(parts)):
            for place in self._likely_folders(folder, hint):
                if found := self._find_in(place, parts[skip:]):
                    return found
        return self._find_anywhere(parts, folder)

    def _find_in(self, place: Path, parts: list[str]) -> Path | None:
        if (folder := self._survey.child(place, *parts[:-1])) is None:
            return None
        exact = self._survey.file(folder, parts[-1])
        return exact or self._find_by_stem(folder, IMAGE_SUFFIX.sub("", parts[-1]))

    def _find_by_stem(self, folder: Path, stem: str) -> Path | None:
        images = self._survey.listing(folder).images
        name = images.get(stem) or images.get(fold_name(stem))
        return folder / name if name else None

    def _likely_folders(self, folder: Path, hint: str) -> list[Path]:
        """The folders in which to look, the likeliest first.

        For example, `images/train` for `labels/train`, and `val2017` for `instances_val2017`.
        """
        if (folder, hint) not in self._places:
            words = [hint, *reversed(re.split(r"[_\-. ]", hint))] if hint else []
            below = [(top, word) for word in words for top in _IMAGE_FOLDERS]
            below += [(top + word, "images") for word in words for top in ("WIDER_", "")]
            below += [(top, "") for top in _IMAGE_FOLDERS]
            roots = [folder, *folder.parents][:_LEVELS_UP]
            places = [*([] if hint else [folder]), *self._parallel_image_folders(folder)]
            places += filter(None, (self._survey.child(root, *parts) for root in roots for parts in below))
            self._places[folder, hint] = list(dict.fromkeys(places))
        return self._places[folder, hint]

    def _parallel_image_folders(self, folder: Path) -> list[Path]:
        """The folders of images whose names correspond to that of a folder of annotations."""
        for above in [folder, *folder.parents][:_LEVELS_UP]:
            if twin := self._twin_of(above):
                return [twin]
            if _ANNOTATION_FOLDER.fullmatch(above.name):
                rest = folder.relative_to(above).parts
                places = (self._survey.child(above.parent, top, *rest) for top in _IMAGE_FOLDERS[1:])
                return [place for place in places if place]
        return []

    def _twin_of(self, folder: Path) -> Path | None:
        """Find KITTI's `image_2` for `label_2`, and `WFLW_images` for `WFLW_annotations`."""
        name = re.sub(r"^label(?=_\d+$)", "image", folder.name)
        name = re.sub(r"(?<=^WFLW_)annotations$", "images", name)
        return self._survey.child(folder.parent, name) if name != folder.name else None

    def _find_anywhere(self, parts: list[str], folder: Path) -> Path | None:
        """The only image of that name in the set. Of several, none is guessed."""
        found = self._index(folder).get(fold_name(IMAGE_SUFFIX.sub("", parts[-1])), [])
        if len(parts) > 1 and parts[-2] not in (".", ".."):
            found = [path for path in found if fold_name(path.parent.name) == fold_name(parts[-2])]
        return found[0] if len(found) == 1 else None

    def _index(self, folder: Path) -> dict[str, list[Path]]:
        """The set's images by their folded stems.

        A lone file may lie in a home folder, so only a folder that the user named is searched in depth.
        """
        named = next((top for top in self._survey.folders if folder.is_relative_to(top)), None)
        top = folder.parent if _ANNOTATION_FOLDER.fullmatch(folder.name) else folder
        top = named if named and top.is_relative_to(named) else top
        if top not in self._indexes:
            self._indexes[top] = defaultdict(list)
            for path in self._survey.images(top, None if top == named else 2):
                self._indexes[top][fold_name(path.stem)].append(path)
        return self._indexes[top]
