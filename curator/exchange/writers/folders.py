"""A folder for each class, as Keras and torchvision read it."""

from pathlib import Path

from curator.exchange.losses import Losses
from curator.exchange.vocabulary import LABEL_MAP, UNLABELLED_FOLDER
from curator.exchange.writers.class_ids import ClassIds
from curator.exchange.writers.file_names import FileNames
from curator.exchange.writers.pictures import PictureFormat, extract_pictures, write_file
from curator.exchange.writers.set_format import Splits
from curator.layouts import Layout
from curator.layouts.label_maps import label_map_text


class ClassFolders(PictureFormat):
    title = "A folder per class"
    holds_objects = False

    def _write(self, out: Path, splits: Splits, layout: Layout, losses: Losses) -> None:
        classes = ClassIds(layout.label.names, losses)
        folder_names = FileNames(LABEL_MAP, UNLABELLED_FOLDER)
        folders: dict[int, str] = {}
        for split, items in splits.items():
            for picture in extract_pictures(items, FileNames(), losses):
                label = picture.frame.annotation.label
                name = picture.frame.annotation.label_name
                folder = UNLABELLED_FOLDER
                if label is not None or name:
                    id_ = classes.id_of(label if isinstance(label, int) else None, name)
                    if id_ not in folders:
                        folders[id_] = folder_names.claim(classes.names[id_])
                    if (folder := folders[id_]) != classes.names[id_]:
                        losses.add(f"The class “{classes.names[id_]}” became the folder “{folder}”")
                picture.save(out / (split or "") / folder)
        if folders:
            write_file(out / LABEL_MAP, label_map_text(classes.names | folders).encode())
