"""Loading a model from its folder: safetensors only, none of its own code, and no network."""

import functools
import json
import os
from pathlib import Path
from typing import Any

import torch
import transformers

from curator.arrays import Pixels
from curator.errors import CuratorError

SAFELY = {"local_files_only": True, "trust_remote_code": False}
_MODELS_KEPT = 2
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_SPREAD = (0.229, 0.224, 0.225)
_UNTRAINED = ("pooler.", "mask_token", "num_batches_tracked")
"""Weights that published models often lack, and that no result of ours depends on."""


@functools.cache
def device() -> torch.device:
    """The device that CURATOR_DEVICE names, or else a GPU if there is one."""
    if name := os.environ.get("CURATOR_DEVICE"):
        return torch.device(name)
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def load_config(folder: str) -> Any:
    """Read a model's settings. One that needs code of its own is refused."""
    settings, _ = transformers.PreTrainedConfig.get_config_dict(folder, **SAFELY)
    if "auto_map" in settings and settings.get("model_type") not in transformers.CONFIG_MAPPING:
        raise CuratorError("The model needs code of its own, which Curator never runs.")
    if "transformers_weights" in settings or _lists_other_weights(Path(folder)):
        raise CuratorError("The model's settings point to other weights. Save it whole, as safetensors.")
    if _names_a_kernel(settings) or "quantization_config" in settings:
        raise CuratorError("The model needs kernels from elsewhere, which are code that Curator never runs.")
    return transformers.AutoConfig.from_pretrained(folder, **SAFELY)


def _lists_other_weights(folder: Path) -> bool:
    """Whether the folder is an adapter for another model, or has shards that are not safetensors."""
    index = folder / "model.safetensors.index.json"
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else []
    return (folder / "adapter_config.json").exists() or not all(
        shard.endswith(".safetensors") for shard in shards
    )


def _names_a_kernel(settings: Any, is_implementation: bool = False) -> bool:
    """Whether any setting such as `attn_implementation` names a repository."""
    if isinstance(settings, dict):
        return any(
            _names_a_kernel(value, is_implementation or "implementation" in key)
            for key, value in settings.items()
        )
    return is_implementation and "/" in str(settings)


def load_model(kind: Any, folder: str, config: Any = None, **options: Any) -> Any:
    """Load a model of a transformers class onto the device, ready to run.

    transformers fills missing weights with random numbers, so such a model is refused.
    """
    model, report = kind.from_pretrained(
        folder,
        config=config or load_config(folder),
        use_safetensors=True,
        dtype=torch.float32,
        output_loading_info=True,
        **SAFELY,
        **options,
    )
    missing = sorted(key for key in report["missing_keys"] if not any(part in key for part in _UNTRAINED))
    if missing:
        raise CuratorError(f"The model lacks {len(missing):,} weights for this task, such as {missing[0]}.")
    return model.to(device()).eval().requires_grad_(False)


def imagenet_batch(images: Pixels) -> Any:
    """Put RGB images on the device, normalised as for ImageNet, which is what DINOv2 and SAM take."""
    scaled = torch.tensor(images) / 255
    normalised = (scaled - torch.tensor(_IMAGENET_MEAN)) / torch.tensor(_IMAGENET_SPREAD)
    return normalised.permute(0, 3, 1, 2).contiguous().to(device())


kept = functools.lru_cache(_MODELS_KEPT)
"""Decorates a function that loads a model, so that later tasks find it loaded."""
