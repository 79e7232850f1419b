"""The pretrained weights that the classifiers of close-ups start from."""

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor


def resnet18_weights() -> dict[str, Tensor]:
    return load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
