"""The speedrun's workloads: their sizes, budgets, targets and data."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from hosgdlab.datasets import load_data
from hosgdlab.formats.text import load_characters

CHECKPOINTS = 20
CONTEXT = 16


@dataclass(frozen=True)
class Workload:
    """A model, its batches, and the validation loss that it is to reach.

    Attributes:
        kind: "dense", "convolutional" or "transformer".
        width: a hidden layer's units or channels.
        depth: the number of hidden layers, or of the transformer's blocks.
        steps: the budget. The loss is measured `CHECKPOINTS` times, evenly over it.
    """

    name: str
    kind: str
    width: int
    depth: int
    batch_size: int
    steps: int
    target: float

    @property
    def title(self) -> str:
        """The name, and for a variation its kind too."""
        return self.name if self.name == self.kind else f"{self.name} ({self.kind})"

    @property
    def data(self) -> Any:
        """The training and the validation examples, each as `(x, y)`."""
        return _text() if self.kind == "transformer" else _images()

    @property
    def classes(self) -> int:
        """The number of classes, or of characters."""
        return 32 if self.kind == "transformer" else 10

    @property
    def guessing(self) -> float:
        """The loss of giving every class the same probability."""
        return math.log(self.classes)

    @property
    def stride(self) -> int:
        """The steps from one checkpoint to the next."""
        return self.steps // CHECKPOINTS


WORKLOADS = (
    Workload("dense", "dense", 64, 3, 128, 240, 0.55),
    Workload("convolutional", "convolutional", 16, 3, 64, 300, 0.58),
    Workload("transformer", "transformer", 48, 1, 32, 400, 2.07),
)


def variation(seed: int) -> Workload:
    """Draw one of the workloads, with another width and depth. It has no target yet."""
    rng = np.random.default_rng([seed, 1])
    parent = WORKLOADS[rng.integers(len(WORKLOADS))]
    widths = (32, 64) if parent.kind == "transformer" else np.array([3, 5, 6]) * parent.width // 4
    width, depth = int(rng.choice(widths)), parent.depth + int(rng.integers(2))
    return replace(parent, name="variation", width=width, depth=depth, target=0.0)


def draw_seeds(seed: int | list[int], count: int) -> list[int]:
    """Return the seeds of `count` runs. A larger count adds to those of a smaller one."""
    first = int(np.random.default_rng(seed).integers(2**30))
    return [*range(first, first + count)]


@cache
def _images() -> Any:
    """Return the sample at 14 × 14 pixels, centred and scaled by the training images."""
    data = load_data("sample")
    train, valid = (
        x.reshape(-1, 14, 2, 14, 2, 1).mean(axis=(2, 4)) for x in (data.x_train, data.x_valid)
    )
    mean = train.mean(axis=0)
    train, valid = (np.float32((x - mean) / (train - mean).std()) for x in (train, valid))
    return (train, data.y_train), (valid, data.y_valid)


@cache
def _text() -> Any:
    return load_characters("sample").windows(CONTEXT)
