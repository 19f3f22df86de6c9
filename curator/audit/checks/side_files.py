"""Checks of the files beside the data that training reads too."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from curator.audit.evidence import Evidence
from curator.audit.findings import Hits
from curator.dataset import Dataset
from curator.errors import CuratorError
from curator.messages import caffe
from curator.save.side_files import Rewrite, indexes, tfds
from curator.save.side_files.stale import MEAN, MTCNN_LIST, named
from curator.text import counted, read_text


def stale(evidence: Evidence) -> Iterator[Hits]:
    """Find side files that disagree with the sources on disk. A save brings most of them up to date."""
    dataset = evidence.snapshot.dataset
    unchanged = [Rewrite(source, source) for source in dataset.sources]
    for path, each in indexes.index_files(unchanged):
        with suppress(CuratorError):
            listed = read_text(path).split()
            if all(map(str.isdigit, listed[:2])) and listed != indexes.index_text(each.old).split():
                yield Hits.of_dataset(
                    f"{path.name} does not say where the records of {each.old.path.name} are."
                )
    for path in tfds.info_files(unchanged):
        lengths = {name: length for split in tfds.listed_shards(path) for name, length in split.items()}
        for source in dataset.sources:
            stated = lengths.get(source.path.name, len(source))
            if source.path.parent == path.parent and stated != len(source):
                yield _miscount(path, stated, source.path.name, len(source))
    for path in named(_beside(dataset), MTCNN_LIST):
        if len(dataset.sources) == 1 and dataset.name.lower().startswith(path.stem.lower()):
            with suppress(CuratorError):
                if (lines := len(read_text(path).splitlines())) != len(dataset):
                    yield _miscount(path, lines, dataset.name, len(dataset))


def _miscount(path: Path, stated: int, name: str, true: int) -> Hits:
    return Hits.of_dataset(f"{path.name} counts {counted(stated, 'record')}, and {name} holds {true:,}.")


def _beside(dataset: Dataset) -> list[Path]:
    return sorted(dataset.paths[0].parent.glob("*"))


def mean_shape(evidence: Evidence) -> Iterator[Hits]:
    """Find mean files of the wrong shape. A folder may hold several, so one that fits is enough."""
    dataset = evidence.snapshot.dataset
    if not dataset.message.holds_datum or not len(evidence.numbers):
        return
    try:
        height, width, channels = evidence.snapshot.frame(int(evidence.numbers[0])).image.shape
    except CuratorError:
        return
    candidates = {path: _read_mean_shape(path) for path in named(_beside(dataset), MEAN)}
    shapes = {path: shape for path, shape in candidates.items() if shape}
    if (channels, height, width) not in shapes.values():
        for path, shape in shapes.items():
            yield Hits.of_dataset(
                f"{path.name} is {'×'.join(map(str, shape))}, and the images are {channels}×{height}×{width}."
            )


def _read_mean_shape(path: Path) -> tuple[int, ...] | None:
    """Return channels, height and width; or None for a file that is no blob."""
    with suppress(CuratorError), Dataset.open([path]) as mean:
        mean.index(until=1)
        if mean.message.holds_blobs and not mean.message.is_model:
            return next((part.values.shape[-3:] for part in caffe.blobs(mean.decode(mean.payload(0)))), None)
    return None
