"""The one training loop: seeded, resumable, with averaged weights and an ONNX export."""

import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from models.training.muon import Muon

_STEPS_A_CHECKPOINT = 500
_WARM_UP = 200


def train(
    network: nn.Module,
    batches: Callable[[int, Generator], tuple[Tensor, ...]],
    loss_of: Callable[..., Tensor],
    *,
    run: Path,
    steps: int,
    rate: float,
    seed: int,
    orthogonal: bool = False,
) -> None:
    """Train up to `steps`, going on from `run` where it holds a checkpoint.

    A batch is the input and then whatever `loss_of(output, ...)` needs; the loss may be a vector of terms.
    With `orthogonal`, the inner convolutions learn by Muon, which needs fewer steps.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device, memory_format=torch.channels_last)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True)
    inner = [each for each in network.parameters() if each.ndim == 4][1:-1] if orthogonal else []
    rest = [each for each in network.parameters() if not any(each is other for other in inner)]
    optimisers = {"optimiser": torch.optim.AdamW(rest, rate, betas=(0.9, 0.98), weight_decay=0.03, fused=True)}
    if inner:
        optimisers["muon"] = Muon(inner, rate)
    parts = {"network": network, "average": average, **optimisers}
    checkpoint, done = run / "checkpoint.pt", 0
    run.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    losses, started = [], time.monotonic()
    for step in range(done + 1, steps + 1):
        share = min(step / _WARM_UP, 0.505 + 0.495 * math.cos(math.pi * step / steps))
        image, *answers = (part.to(device) for part in batches(step, np.random.default_rng([seed, step])))
        loss = loss_of(network(image.contiguous(memory_format=torch.channels_last)), *answers)
        network.zero_grad()
        loss.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
        for optimiser in optimisers.values():
            optimiser.param_groups[0]["lr"] = rate * share
            optimiser.step()
        if step % 4 == 0:
            average.update_parameters(network)
        losses.append(loss.detach().cpu().numpy())
        if step % _STEPS_A_CHECKPOINT == 0 or step == steps:
            torch.save({"step": step} | {name: part.state_dict() for name, part in parts.items()}, run / "next.pt")
            (run / "next.pt").replace(checkpoint)
            export(average.module, image[:1], run / "model.onnx")
            print(
                f"step {step}  {time.monotonic() - started:.0f} s  loss {np.mean(losses, axis=0).round(4)}", flush=True
            )
            losses = []


def load_average(network: nn.Module, run: Path) -> None:
    """Start `network` from the averaged weights of a finished run."""
    average = torch.load(run / "checkpoint.pt", map_location="cpu")["average"]
    network.load_state_dict({key.removeprefix("module."): value for key, value in average.items() if "." in key})


def export(network: nn.Module, example: Tensor, path: Path) -> None:
    free = {2: "height", 3: "width"}
    torch.onnx.export(
        network.eval(),
        (example,),
        path,
        input_names=["image"],
        output_names=["maps"],
        dynamic_axes={"image": free, "maps": {2: "map_height", 3: "map_width"}},
        opset_version=17,
        dynamo=False,
    )
