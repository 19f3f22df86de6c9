"""From a model's name to its files on this machine. Nothing is downloaded until the caller asks."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from curator.errors import CuratorError, explaining
from curator.jobs import SILENT, Progress
from curator.models.extra import require_extra
from curator.models.worker import Worker

EMBEDDER = "facebook/dinov2-small"
DETECTOR = "facebook/detr-resnet-50"
SEGMENTER = "facebook/sam2.1-hiera-tiny"
_SETTINGS = ("config.json", "preprocessor_config.json", "processor_config.json")


@dataclass(frozen=True)
class Model:
    """A model whose files are on this machine."""

    name: str
    folder: str
    is_from_hub: bool = False

    @property
    def title(self) -> str:
        return self.name if self.is_from_hub else Path(self.folder).name

    def fingerprint(self) -> str:
        """A digest that changes with the settings or the weights, wherever the folder is."""
        digest = hashlib.sha256()
        with explaining(f"read {self.folder}"):
            for path in sorted(Path(self.folder).iterdir()):
                if path.suffix == ".safetensors" or path.name in _SETTINGS:
                    with path.open("rb") as file:
                        digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    @property
    def cluster_terms(self) -> str:
        """What running it on a cluster may download, if anything."""
        if not self.is_from_hub:
            return ""
        size = sum(path.stat().st_size for path in Path(self.folder).glob("*.safetensors"))
        return f"Each worker of the cluster that lacks {self.name} ({_megabytes(size)}) will download it."


@dataclass(frozen=True)
class Download:
    """What has to be fetched before a model can run."""

    name: str
    files: tuple[str, ...]
    size: int
    """In bytes."""
    host: str

    def __str__(self) -> str:
        return f"{self.name} ({_megabytes(self.size)}) from {self.host}"


def find_model(worker: Worker, name: str, progress: Progress = SILENT) -> Model | Download:
    """Find a model by its folder or its name on the hub. Only if it is not here is the hub asked its size."""
    require_extra()
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        _require_model_folder(folder)
        return Model(name, str(folder.resolve()))
    found = worker.call("hub.find", progress, name=name)
    if "folder" in found:
        return Model(name, found["folder"], is_from_hub=True)
    return Download(name, tuple(found["files"]), found["size"], found["host"])


def download_model(worker: Worker, download: Download, progress: Progress = SILENT) -> Model:
    """Fetch a model into Hugging Face's cache. The caller has the user's consent."""
    done = worker.call("hub.download", progress, name=download.name, files=download.files, size=download.size)
    return Model(download.name, done["folder"], is_from_hub=True)


def _require_model_folder(folder: Path) -> None:
    if not (folder / "config.json").is_file():
        raise CuratorError(f"{folder} is not a model's folder: it has no config.json.")
    if not any(folder.glob("*.safetensors")):
        raise CuratorError(f"{folder} has no safetensors weights. Other kinds can run code, so are not read.")


def _megabytes(size: int) -> str:
    return f"{max(round(size / 1e6), 1):,} MB"
