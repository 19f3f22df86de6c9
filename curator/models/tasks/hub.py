"""Finding and fetching a model on the Hugging Face hub: its settings and safetensors, and nothing else."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import huggingface_hub as hub
from huggingface_hub import errors
from tqdm import tqdm

from curator.errors import CuratorError
from curator.jobs import Progress
from curator.jobs.protocol import Values

_CONFIG = "config.json"
_PROCESSORS = ("preprocessor_config.json", "processor_config.json")
_WEIGHTS = "model.safetensors"
_INDEX = "model.safetensors.index.json"
_SHARDS = "model-*-of-*.safetensors"


def find(progress: Progress, name: str) -> Values:
    """Return the model's folder if the cache has all of it, and otherwise what there is to fetch."""
    with _explaining(name):
        config = hub.try_to_load_from_cache(name, _CONFIG)
        if isinstance(config, str) and _is_whole(Path(config).parent):
            return {"folder": str(Path(config).parent)}
        files = _files_to_fetch(name, [each.rfilename for each in hub.model_info(name).siblings or []])
        # A mirror's listing may leave out the sizes.
        sizes = [hub.get_hf_file_metadata(hub.hf_hub_url(name, file)).size for file in files]
    return {"files": files, "size": sum(sizes), "host": urlsplit(hub.constants.ENDPOINT).hostname}


def _files_to_fetch(name: str, offered: list[str]) -> list[str]:
    if _CONFIG not in offered:
        raise CuratorError(f"{name} is not a transformers model: it has no {_CONFIG}.")
    shards = [file for file in offered if "/" not in file and Path(file).match(_SHARDS)]
    if _WEIGHTS not in offered and not (_INDEX in offered and shards):
        raise CuratorError(f"{name} has no safetensors weights. Other kinds can run code, so are not read.")
    weights = [_WEIGHTS] if _WEIGHTS in offered else [_INDEX, *shards]
    return [file for file in (_CONFIG, *_PROCESSORS, *weights) if file in offered]


def download(progress: Progress, name: str, files: Sequence[str], size: int) -> Values:
    """Fetch these files, all of one revision, and return their folder."""
    received = 0.0

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(disable=True)

        def update(self, count: float = 1) -> None:
            nonlocal received
            received += count
            progress.update(received, size)

    with _explaining(name):
        folder = Path(hub.hf_hub_download(name, _CONFIG)).parent
        for file in files:
            hub.hf_hub_download(name, file, revision=folder.name, tqdm_class=Reporter)
    return {"folder": str(folder)}


def _is_whole(folder: Path) -> bool:
    """Whether a download was finished. Another program may have fetched the weights alone."""
    is_timm = "pretrained_cfg" in json.loads((folder / _CONFIG).read_bytes())  # Its config says it all.
    if not is_timm and not any((folder / file).is_file() for file in _PROCESSORS):
        return False
    if (folder / _INDEX).is_file():
        shards = json.loads((folder / _INDEX).read_bytes())["weight_map"].values()
        return all((folder / shard).is_file() for shard in set(shards))
    return (folder / _WEIGHTS).is_file()


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except CuratorError:
        raise
    except errors.HFValidationError as error:
        raise CuratorError(
            f"“{name}” is neither a folder nor a model's name, such as owner/model."
        ) from error
    except errors.GatedRepoError as error:
        raise CuratorError(f"{name} is gated. Accept its terms on the hub, and set HF_TOKEN.") from error
    except errors.RepositoryNotFoundError as error:
        raise CuratorError(f"“{name}” is neither a folder nor a model that the hub offers.") from error
    except Exception as error:  # The client passes on the errors of whichever HTTP library it uses.
        cause = str(error).strip().partition("\n")[0]
        raise CuratorError(f"Cannot fetch {name}: {cause.removesuffix('.')}.") from error
