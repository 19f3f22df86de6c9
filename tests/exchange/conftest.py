import io
import json

import pytest
from PIL import Image

from tests.support.datasets import picture
from tests.support.documents import journalled


@pytest.fixture
def lay_out(tmp_path):
    """Writes files below a folder. A (width, height) stands for an image of that size."""

    def write(files):
        for seed, (name, content) in enumerate(files.items()):
            path = tmp_path / "set" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, tuple):
                Image.fromarray(picture(*content, seed)).save(
                    out := io.BytesIO(), "png" if "png" in name else "jpeg"
                )
                content = out.getvalue()
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "set"

    return write


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "set"


@pytest.fixture
def make(folder):
    """Write photos of 100 by 80 pixels and some texts, and open them."""
    documents = []

    def make(photos, texts=None, exif=b""):
        for name in [*photos.split(), *(texts or {})]:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name in photos.split():
            Image.new("L", (100, 80)).save(folder / name, exif=exif)
        for name, text in (texts or {}).items():
            (folder / name).write_bytes((text if isinstance(text, str) else json.dumps(text)).encode())
        documents.append(journalled(folder)[0])
        return documents[-1]

    yield make
    for document in documents:
        document.close()
