"""Training a workload with an entry's solver, and handing out the weights at each checkpoint."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import keras
import numpy as np
from keras import layers

from hosgdlab.racing.entries import Entry
from hosgdlab.racing.fast_fit.driver import FastFit
from hosgdlab.racing.task import Task
from hosgdlab.racing.train import Start, random_state_restored, train, untrained_model
from hosgdlab.speedrun.scoring import OUT_OF_TIME
from hosgdlab.speedrun.workloads import CHECKPOINTS, CONTEXT, Workload
from hosgdlab.support import runtime
from hosgdlab.support.errors import LabError
from hosgdlab.transformer import create_Transformer

# Given the model's variables and the budget of steps, it returns a Keras optimizer.
Builder = Callable[[list[keras.Variable], int], Any]
# Given the seed, the checkpoint's number from 0, and the weights.
Keeper = Callable[[int, int, list[Any]], None]
_MARGIN = 1e-4  # A run stops only once rounding cannot put its loss above the target again.


def create_model(workload: Workload, optimizer: Any) -> keras.Model:
    """Return the workload's model. Its hidden layers are called "block1", "block2" and so on."""
    width, depth = workload.width, workload.depth
    if workload.kind == "transformer":
        return create_Transformer(optimizer, workload.classes, CONTEXT, width, depth)
    x = pixels = keras.Input(workload.data[0][0].shape[1:])
    for n in range(depth):
        options = {"activation": "relu", "name": f"block{n + 1}"}
        if workload.kind == "dense":
            x = layers.Dense(width, **options)(x if n else layers.Flatten()(x))
        else:
            x = layers.Conv2D(width * (2 if n else 1), 3, 2 if n == 1 else 1, **options)(x)
    model = keras.Model(pixels, layers.Dense(workload.classes, name="output")(layers.Flatten()(x)))
    model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return model


class _Start(Start):
    """Builds the model first, and then asks the entry for an optimizer that suits it."""

    def build(self, entry: Entry) -> keras.Model:
        model = super().build(Entry(keras.optimizers.SGD))
        before = model.get_weights()
        optimizer = entry.optimizer([*model.trainable_variables])
        if not isinstance(optimizer, keras.optimizers.Optimizer):
            what = "None" if optimizer is None else f"a {type(optimizer).__name__}"
            raise LabError(
                f"Your function returned {what}. It must return one Keras optimizer, with its "
                "schedule as the rate, as in `return lab.AdamW(schedule)`."
            )
        if keras.ops.convert_to_numpy(optimizer.iterations):
            raise LabError("Your optimizer has trained before. Create it inside your function.")
        if not all(map(np.array_equal, before, model.get_weights())):
            raise LabError("Your function changed the model's weights. Only its steps may do so.")
        model.compile(optimizer, model.loss)
        return model


class _Checkpoints(keras.callbacks.Callback):
    """Hands out the weights after each epoch, and stops at the target or when time is up."""

    def __init__(self, keep: Callable[[int, list[Any]], None], target: float, cap: float) -> None:
        super().__init__()
        self.keep, self.target, self.cap, self.is_late = keep, target, cap, False

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.keep(epoch, self.model.get_weights())
        if not epoch:  # Compiling is over.
            self.deadline = time.monotonic() + self.cap
        is_done = logs["val_loss"] < self.target - _MARGIN
        self.is_late = not is_done and epoch + 1 < CHECKPOINTS and time.monotonic() > self.deadline
        self.model.stop_training = is_done or self.is_late


def train_all(
    builder: Builder, workload: Workload, seeds: Sequence[int], cap: float, keep: Keeper
) -> dict[str, Any]:
    """Train from each seed until the target, the budget's end, or `cap` seconds.

    Return each run's "seconds" of training, and the "problem" that cut any of them short. What the
    entry's code raises is passed on.
    """
    size = workload.stride * workload.batch_size
    task = Task(
        workload.data[0], workload.data[1], partial(create_model, workload), epoch_size=size
    )
    untrained, fast, seconds, problem = untrained_model(task), FastFit(task), [], ""
    for seed in seeds:
        watcher = _Checkpoints(partial(keep, seed), workload.target, cap)
        entry = Entry(lambda found: builder(found, workload.steps), watcher, workload.batch_size)
        with random_state_restored(), runtime.retracing_expected():
            start = _Start(task, seed, untrained)
            run = train(workload.name, entry, start, CHECKPOINTS, fast, strict=True)
        seconds += run.spent["seconds"][-1:]
        if watcher.is_late:  # The other seeds would fare no better.
            late = f"{OUT_OF_TIME} after {cap:g} s, at step {run.epochs * workload.stride}."
            return {"seconds": seconds, "problem": late}
        problem = run.note or problem
    return {"seconds": seconds, "problem": problem.replace("epoch", "checkpoint")}
