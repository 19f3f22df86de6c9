"""Outlining an object with SAM 2. An image is embedded once, and then each prompt is quick."""

from collections import OrderedDict
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from curator.arrays import Array, Floats, Pixels
from curator.errors import CuratorError
from curator.jobs import Progress
from curator.jobs.protocol import Values
from curator.models.tasks.loading import device, imagenet_batch, kept, load_config, load_model

_CPU_SIDE = 512
"""The model was trained at 1,024 pixels. At half of that it is five times as quick, and nearly as good."""
_STRIDES = (4, 8, 16)
_IMAGES_KEPT = 4


class _Segmenter:
    """The model, and the embeddings of the images that it saw last."""

    def __init__(self, folder: str) -> None:
        stored = load_config(folder)
        if stored.model_type not in ("sam2", "sam2_video"):
            raise CuratorError(f"Outlining needs a SAM 2 model, but this one is {stored.model_type}.")
        config = transformers.Sam2Config(
            vision_config=stored.vision_config.to_dict(),
            prompt_encoder_config=stored.prompt_encoder_config.to_dict(),
            mask_decoder_config=stored.mask_decoder_config.to_dict(),
        )
        self._side = _CPU_SIDE if device().type == "cpu" else config.prompt_encoder_config.image_size
        config.prompt_encoder_config.image_size = self._side
        config.vision_config.backbone_feature_sizes = [[self._side // stride] * 2 for stride in _STRIDES]
        self._model = load_model(transformers.Sam2Model, folder, config)
        self.embeddings = OrderedDict[str, Any]()

    def embed(self, key: str, pixels: Pixels) -> None:
        square = Image.fromarray(pixels).resize((self._side, self._side), Image.Resampling.BILINEAR)
        with torch.inference_mode():
            self.embeddings[key] = self._model.get_image_embeddings(imagenet_batch(np.array(square)[None]))
        if len(self.embeddings) > _IMAGES_KEPT:
            self.embeddings.popitem(last=False)

    def logits(self, key: str, points: Floats, labels: Array, box: Floats | None) -> Array:
        self.embeddings.move_to_end(key)
        prompt = {}
        if len(points):
            prompt["input_points"] = self._scaled(points)[None, None]
            prompt["input_labels"] = torch.tensor(labels, dtype=torch.int32, device=device())[None, None]
        if box is not None:
            prompt["input_boxes"] = self._scaled(box)[None, None]
        is_ambiguous = box is None and len(points) == 1  # A click may mean a part, or the whole.
        with torch.inference_mode():
            found = self._model(
                image_embeddings=self.embeddings[key], multimask_output=is_ambiguous, **prompt
            )
        best = found.iou_scores[0, 0].argmax()
        return np.asarray(found.pred_masks[0, 0, best].cpu())

    def _scaled(self, fractions: Floats) -> Any:
        """SAM counts from the centre of the first pixel."""
        return torch.tensor(fractions * self._side - 0.5, dtype=torch.float32, device=device())


_segmenter = kept(_Segmenter)


def embed(progress: Progress, folder: str, key: str, pixels: Pixels) -> Values:
    """Embed an image, and keep that under a key."""
    segmenter = _segmenter(folder)
    if key not in segmenter.embeddings:
        segmenter.embed(key, pixels)
    return {}


def segment(
    progress: Progress, folder: str, key: str, points: Floats, labels: Array, box: Floats | None
) -> Values:
    """Give a coarse map that is positive inside the object; or nothing, if the image is not embedded.

    Places are fractions of the image's width and height.
    """
    segmenter = _segmenter(folder)
    if key not in segmenter.embeddings:
        return {}
    return {"logits": segmenter.logits(key, points, labels, box)}
