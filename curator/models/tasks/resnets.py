"""Reading a timm ResNet's weights into transformers' own ResNet, so that DETR needs no timm."""

from typing import Any

import transformers

_DEPTHS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}


def replace_timm_backbone(config: Any) -> dict[str, str] | None:
    """Change the config's backbone, if it is a plain timm ResNet. Returns how to rename its weights."""
    backbone = getattr(config, "backbone_config", None)
    if backbone is None or backbone.model_type != "timm_backbone":
        return None
    if backbone.backbone not in _DEPTHS or getattr(config, "dilation", False):
        return None
    depths = _DEPTHS[backbone.backbone]
    config.backbone_config = transformers.ResNetConfig(depths=depths, out_indices=list(backbone.out_indices))
    names = {"conv1": "embedder.embedder.convolution", "bn1": "embedder.embedder.normalization"}
    for stage, depth in enumerate(depths):
        for block in range(depth):
            old, new = f"layer{stage + 1}.{block}", f"encoder.stages.{stage}.layers.{block}"
            for step in range(3):
                names[f"{old}.conv{step + 1}"] = f"{new}.layer.{step}.convolution"
                names[f"{old}.bn{step + 1}"] = f"{new}.layer.{step}.normalization"
            if block == 0:
                names[f"{old}.downsample.0"] = f"{new}.shortcut.convolution"
                names[f"{old}.downsample.1"] = f"{new}.shortcut.normalization"
    return {f".model.{old}.": f".model.{new}." for old, new in names.items()}
