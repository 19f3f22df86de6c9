"""Finding boxes with any object detector of transformers."""

import torch
import transformers
from PIL import Image

from curator.arrays import Array, Pixels
from curator.errors import CuratorError
from curator.jobs import Progress
from curator.jobs.protocol import Values
from curator.layouts.image.pixels import Undecodable
from curator.models.pictures import Picture
from curator.models.tasks.loading import SAFELY, device, kept, load_config, load_model
from curator.models.tasks.resnets import replace_timm_backbone


class _Detector:
    def __init__(self, folder: str) -> None:
        config = load_config(folder)
        if type(config) not in transformers.MODEL_FOR_OBJECT_DETECTION_MAPPING:
            raise CuratorError(f"A “{config.model_type}” model is not an object detector.")
        renaming = replace_timm_backbone(config)
        self._model = load_model(
            transformers.AutoModelForObjectDetection, folder, config, key_mapping=renaming
        )
        self._processor = transformers.AutoImageProcessor.from_pretrained(folder, **SAFELY)

    def find(self, pixels: Pixels, min_score: float) -> Array:
        """Return a row for each box, best first: left, top, right, bottom, score and class."""
        height, width, _ = pixels.shape
        try:
            inputs = self._processor(images=Image.fromarray(pixels), return_tensors="pt").to(device())
        except ValueError as error:  # As when a sliver is scaled to no height.
            raise Undecodable(f"The model cannot take this {width}×{height} image: {error}.") from error
        with torch.inference_mode():
            output = self._model(**inputs)
        (found,) = self._processor.post_process_object_detection(
            output, threshold=min_score, target_sizes=[(height, width)]
        )
        rows: Array = (
            torch.column_stack([found["boxes"], found["scores"], found["labels"]]).float().cpu().numpy()
        )
        rows[:, :4] = rows[:, :4].clip(0, (width, height, width, height))
        return rows[(-rows[:, 4]).argsort(kind="stable")]


_detector = kept(_Detector)


def detect(progress: Progress, folder: str, pictures: list[Values], min_score: float) -> Values:
    """Images go one at a time, since the padding of a batch would change their boxes."""
    detector = _detector(folder)
    answers: list[Values] = []
    for picture, _ in progress.parts(pictures):
        try:
            answers.append({"results": [detector.find(Picture(**picture).rgb(), min_score)]})
        except Undecodable as error:
            answers.append({"problem": str(error)})
    return {"answers": answers}
