"""The batches of a run, in an order that depends on the seed and the epoch alone."""

import math
from typing import Any

import keras
import numpy as np

from hosgdlab.racing.task import Task, count


class Batches(keras.utils.PyDataset):
    """The training batches of a task, or its validation batches, as `fit` takes them.

    Attributes:
        order: the examples' numbers, in the order in which this epoch uses them.
    """

    def __init__(self, task: Task, batch_size: int, training: bool) -> None:
        super().__init__()
        self.task, self.batch_size, self.training = task, batch_size, training
        self.arrays = task.train if training else task.valid
        size = (training and task.epoch_size) or count(self.arrays)
        self.order = np.arange(size, dtype="int32") % count(self.arrays)

    def reorder(self, seed: int, epoch: int) -> None:
        """Take an epoch's examples from a series of passes, each of which is shuffled anew."""
        size, total = len(self.order), count(self.arrays)
        first, skipped = divmod(epoch * size, total)
        passes = range(first, first + math.ceil((skipped + size) / total))
        series = [np.random.default_rng([seed, n]).permutation(total) for n in passes]
        self.order = np.concatenate(series)[skipped : skipped + size].astype("i4")

    def rows(self, index: int) -> Any:
        """Return the numbers of the examples in one batch. The last batch may be short."""
        return self.order[index * self.batch_size : (index + 1) * self.batch_size]

    def __len__(self) -> int:
        return math.ceil(len(self.order) / self.batch_size)

    def __getitem__(self, index: int) -> Any:
        return self.task.batch(self.arrays, self.rows(index))
