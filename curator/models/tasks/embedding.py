"""Embedding images with any vision model of transformers."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image
from transformers.image_processing_base import ImageProcessingMixin

from curator.arrays import Array, Pixels
from curator.errors import CuratorError
from curator.jobs import Progress
from curator.jobs.protocol import Values
from curator.layouts.image.pixels import Undecodable
from curator.models.pictures import Picture
from curator.models.tasks.loading import device, kept, load_model

_CPU_BATCH = 8
_GPU_BATCH = 32
_DECODING_THREADS = 4


class _Embedder:
    """A model with the size and the normalisation that it was trained with."""

    def __init__(self, folder: str) -> None:
        self._model = load_model(transformers.AutoModel, folder)
        self._has_towers = hasattr(self._model, "get_image_features")  # As CLIP has.
        if not self._has_towers and self._model.main_input_name != "pixel_values":
            raise CuratorError("The model does not take images.")
        settings = _image_settings(self._model, folder)
        self._size = _input_size(settings)
        is_normalised = settings.get("do_normalize", True)
        mean = settings.get("image_mean", 0.5) if is_normalised else 0.0
        spread = settings.get("image_std", 0.5) if is_normalised else 1.0
        self._mean = torch.tensor(mean, device=device())
        self._spread = torch.tensor(spread, device=device())

    def crops(self, picture: Picture) -> list[Pixels]:
        """Scale each region to the model's size. It is stretched, because cutting would hide its edges."""
        is_whole = not any(picture.regions)
        image = Image.fromarray(picture.rgb(3 * max(self._size) if is_whole else None))
        parts = [image.crop(region) if region else image for region in picture.regions]
        return [np.asarray(part.resize(self._size, Image.Resampling.BICUBIC)) for part in parts]

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def vectors(self, crops: list[Pixels]) -> Array:
        scaled = torch.from_numpy(np.stack(crops)).to(device()) / 255
        features = self._features(((scaled - self._mean) / self._spread).permute(0, 3, 1, 2).contiguous())
        vectors: Array = torch.nn.functional.normalize(features, dim=1).half().cpu().numpy()
        if not np.isfinite(vectors).all():
            raise CuratorError("The model gives values that are not numbers.")
        return vectors

    def _features(self, batch: Any) -> Any:
        if self._has_towers:
            return self._model.get_image_features(pixel_values=batch).pooler_output
        output = self._model(pixel_values=batch)
        # A ViT's dense pooler is seldom trained. Its class token is.
        is_dense = hasattr(getattr(self._model, "pooler", None), "dense")
        if output.get("pooler_output") is not None and not is_dense:
            return output.pooler_output.flatten(1)
        states = output.last_hidden_state
        return states[:, 0] if states.ndim == 3 else states.mean((2, 3))


_embedder = kept(_Embedder)


def embed(progress: Progress, folder: str, pictures: list[Values]) -> Values:
    embedder = _embedder(folder)

    def prepare(picture: Values) -> list[Pixels] | str:
        try:
            return embedder.crops(Picture(**picture))
        except Undecodable as error:
            return str(error)

    with ThreadPoolExecutor(_DECODING_THREADS) as pool:
        prepared = list(pool.map(prepare, pictures))
    crops = [crop for each in prepared if not isinstance(each, str) for crop in each]
    step = _CPU_BATCH if device().type == "cpu" else _GPU_BATCH
    vectors: list[Array] = []
    for start in range(0, len(crops), step):
        progress.update(start, len(crops))
        vectors.extend(embedder.vectors(crops[start : start + step]))
    rows = iter(vectors)
    answers = [
        {"problem": each} if isinstance(each, str) else {"results": [next(rows) for _ in each]}
        for each in prepared
    ]
    return {"answers": answers}


def _image_settings(model: Any, folder: str) -> Values:
    """Read the image processor's settings. The processor itself may need torchvision."""
    if timm := getattr(model.config, "pretrained_cfg", None):
        return {"size": timm["input_size"][-1], "image_mean": timm["mean"], "image_std": timm["std"]}
    try:
        return dict(ImageProcessingMixin.get_image_processor_dict(folder, local_files_only=True)[0])
    except OSError as error:
        raise CuratorError("The model has no preprocessor_config.json to say what it takes.") from error


def _input_size(settings: Values) -> tuple[int, int]:
    """The width and height of the images that the model takes."""
    size = (settings.get("do_center_crop") and settings.get("crop_size")) or settings.get("size")
    if isinstance(size, dict) and "width" in size:
        return size["width"], size["height"]
    side = size.get("shortest_edge") if isinstance(size, dict) else size
    if not isinstance(side, int):
        raise CuratorError("The model's preprocessor_config.json states no image size.")
    return side, side
