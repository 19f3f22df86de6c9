"""The control that the window offers for each remedy."""

from curator import errors
from curator.errors import Remedy

CONTROLS = {
    Remedy.ALLOW_LOSS: "“Accept the losses” in Export",
    Remedy.ALLOW_REENCODING: "“Accept the losses” in Change Many",
    Remedy.OVERWRITE: "“Overwrite existing files” in Export",
    Remedy.SKIP_DAMAGED: "“Leave out damaged records” in Export",
    Remedy.SPLIT: "“Split” in Export",
    Remedy.RESIZE: "“Resize” in Export",
    Remedy.MTCNN_CROPS: "“MTCNN training crops” on the tab Images in Export",
    Remedy.RENUMBER_CLASSES: "“Renumber the classes without gaps” or “Remap or merge” in Export",
    Remedy.CONVERT_LAYOUT: "“Layout” in Export",
    Remedy.WRITE_DATUMS: "“Format” in Export",
    Remedy.MAKE_SOURCES_ALIKE: "“Layout”, “Resize” and “Remap or merge” in Export",
    Remedy.CHOOSE_LAYOUT: "in the layout editor",
    Remedy.LABEL_MAP: "drop the label map on the window",
    Remedy.IMAGE_FOLDER: "in the layout editor",
    Remedy.PAIR_CLASSES: "“Pair classes” in Run a Detector",
    Remedy.SCHEMA: "drop the .proto file on the window",
    Remedy.EDIT_FEATURE: "under Features",
}


def explain(message: BaseException | str) -> str:
    """The text of an error or a note, with the control for its remedy."""
    return errors.explain(message, CONTROLS)
