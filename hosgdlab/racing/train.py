"""One run of a race: build the model, fit it, and record what happened."""

import random
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import keras
import numpy as np

from hosgdlab import keras_compat
from hosgdlab.racing import storage
from hosgdlab.racing.batches import Batches
from hosgdlab.racing.callback_state import starting_afresh
from hosgdlab.racing.entries import Entry
from hosgdlab.racing.fast_fit.driver import FastFit, NotFast, overrides
from hosgdlab.racing.monitor import Monitor
from hosgdlab.racing.progress import race_bar
from hosgdlab.racing.run import Run
from hosgdlab.racing.task import Task
from hosgdlab.support import tracebacks
from hosgdlab.support.backend import build_optimizer
from hosgdlab.support.errors import LabError


@contextmanager
def random_state_restored() -> Iterator[None]:
    """Keep a race's seeding from repeating the caller's own random numbers."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002


def _seed_everything(seed: int) -> None:
    # Seeding TensorFlow makes it compile every step again, so that is done only where needed.
    if keras.backend.backend() != "tensorflow" or not keras_compat.generators_are_unused(seed):
        keras.utils.set_random_seed(seed)
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002


def untrained_model(task: Task) -> keras.Model:
    """Return a model of the task to look at, which no run trains."""
    with random_state_restored():
        keras.utils.set_random_seed(0)
        # With some decay, its step shows which weights the model function exempts from decay.
        return task.build(keras.optimizers.SGD(weight_decay=0.01))


class Start:
    """Builds the models of one seed, all with the same initial weights.

    Attributes:
        untrained: a model of the task that no run trains.
    """

    def __init__(self, task: Task, seed: int, untrained: keras.Model) -> None:
        self.task, self.seed, self.untrained = task, seed, untrained
        self._weights: list[Any] = []

    def build(self, entry: Entry) -> keras.Model:
        """Return a new model, with a new optimizer of the entry's."""
        _seed_everything(self.seed)
        optimizer = entry.optimizer()
        _seed_everything(self.seed)  # Again, in case the optimizer drew numbers.
        model = self.task.build(optimizer)
        if {*map(id, model.trainable_weights)} & {*map(id, self.untrained.trainable_weights)}:
            raise LabError(
                "The model function returns the same trainable layers each time, so each run "
                "would go on from the one before. Create the layers inside the function."
            )
        # Seeding alone would miss a model function that has a random generator of its own.
        self._weights = self._weights or model.get_weights()
        model.set_weights(self._weights)
        return model


def train(
    name: str,
    entry: Entry,
    start: Start,
    epochs: int,
    fast: FastFit | None,
    caption: str = "",
    strict: bool = False,
) -> Run:
    """Train one solver from one seed. Given `fast`, the same steps are taken in less time.

    An exception in training makes a "failed" run, or is passed on if `strict`.
    """
    model = start.build(entry)
    described, began = describe(model.optimizer), time.perf_counter()
    training = Batches(start.task, entry.batch_size or 0, training=True)
    validation = Batches(start.task, entry.batch_size or 0, training=False)
    shuffler = keras.callbacks.LambdaCallback(lambda epoch, _: training.reorder(start.seed, epoch))
    monitor, bar = Monitor(training), race_bar(caption, start.task.metric)
    fit = fast.fit_for(model) if fast else model.fit
    try:
        with starting_afresh(entry.make_callbacks()) as own, closing(bar):
            if model.built and not overrides(model, "train_step"):
                build_optimizer(model.optimizer, model.trainable_variables)
            callbacks = [shuffler, *own, monitor, bar]
            fit(
                training,
                validation_data=validation,
                epochs=epochs,
                callbacks=callbacks,
                shuffle=False,
                verbose=0,
            )
        note = monitor.divergence(start.untrained)
        status = "diverged" if note else "finished"
    except NotFast:
        return train(name, entry, start, epochs, None, caption, strict)
    except Exception as error:
        if strict:
            raise
        status, note = "failed", tracebacks.failure(error)
    seconds = round(time.perf_counter() - began, 2)
    return Run(
        *(name, start.seed, monitor.history, status, note, seconds, described, model),
        batch_size=entry.batch_size,
        spent=monitor.spent(),
        fast=fit != model.fit,
    )


def describe(optimizer: keras.optimizers.Optimizer) -> dict[str, Any]:
    """Return an optimizer's class and config, as a run stores them."""
    described = {"class": type(optimizer).__name__}
    with suppress(Exception):  # A solver can race before its get_config is written.
        described["config"] = storage.plain(optimizer.get_config())
    return described
