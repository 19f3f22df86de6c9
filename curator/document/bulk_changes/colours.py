"""Exchanging red and blue in many images."""

from dataclasses import dataclass

from curator.document.bulk_changes.change import EditorChange, is_main_image
from curator.layouts import Editor
from curator.layouts.image.channels import swap_red_blue


@dataclass(frozen=True)
class SwapRedBlue(EditorChange):
    """Exchange red and blue in each record's image. Masks and further images stay as they are."""

    title = "Swap red and blue"
    allow_loss: bool = False

    def _change(self, editor: Editor) -> None:
        if is_main_image(editor.frame):
            swap_red_blue(editor, self.allow_loss)
