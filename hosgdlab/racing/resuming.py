"""Going on with a saved race. A saved run is kept only if training it again would give the same."""

import hashlib
import inspect
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import keras
import numpy as np

from hosgdlab import keras_compat
from hosgdlab.racing import storage
from hosgdlab.racing.callback_state import as_handed_in, state_of
from hosgdlab.racing.entries import Entry
from hosgdlab.racing.fast_fit.driver import OWN_LOOP, backend, overrides
from hosgdlab.racing.fingerprints import fingerprint, is_users
from hosgdlab.racing.run import Run
from hosgdlab.racing.task import Task
from hosgdlab.support.backend import build_optimizer
from hosgdlab.support.errors import LabError
from hosgdlab.support.files import PathLike

# Runs that differ in one of these do not belong in one folder.
_SHARED = {
    "epochs": "number of epochs",
    "batch_size": "batch size",
    "backend": "backend",
    "data_digest": "data set",
    "model_digest": "model",
}


def digests(task: Task, model: keras.Model) -> dict[str, str]:
    """Return settings that change with the task's arrays, and with the layers of its model."""
    data = hashlib.sha256()
    for array in keras.tree.flatten([task.train, task.valid]):
        data.update(np.ascontiguousarray(array.tolist() if array.dtype.hasobject else array).data)
    if task.epoch_size:
        data.update(str(task.epoch_size).encode())
    try:
        compiled = {k: v for k, v in model.get_compile_config().items() if k != "optimizer"}
        shapes = [(tuple(v.shape), v.dtype, v.trainable) for v in model.variables]
        config = keras.saving.serialize_keras_object(model.get_config())
        text = json.dumps([config, compiled, shapes], default=repr)
        layers = re.sub(r'_\d+"|"shared_object_id": \d+| at 0x\w+', '"', text)
    except Exception:  # A model need not have a config.
        layers = str([tuple(weight.shape) for weight in model.weights])
    found = {"data_digest": data, "model_digest": hashlib.sha256(layers.encode())}
    return {name: digest.hexdigest()[:16] for name, digest in found.items()}


def _computation(model: keras.Model, batch: Any, training: bool) -> Any:
    """Return what a step computes and the values that it starts from. Raise if that is unknown."""
    if not model.optimizer.built:
        build_optimizer(model.optimizer, model.trainable_variables)
    keras_compat.build_for(model, batch)
    digest = backend().step_digest(model, batch, training)
    if digest is None or model.run_eagerly or overrides(model, *OWN_LOOP):
        raise ValueError("The trace does not hold all that a step does.")
    return digest, [np.asarray(variable.numpy()) for variable in model.optimizer.variables]


def _settings_of(callback: keras.callbacks.Callback) -> Any:
    """Return a user's callback whole, and a library's as the arguments that it was given."""
    state = state_of(callback)
    if not is_users(type(callback)):
        given = inspect.signature(type(callback)).parameters
        state = {name: v for name, v in state.items() if name in given or name.startswith("on_")}
        state["min_delta"] = abs(state.get("min_delta", 0))  # Keras flips its sign on first use.
    return type(callback), state


def fingerprints(
    entries: Mapping[str, Entry], task: Task, untrained: keras.Model
) -> dict[str, str | None]:
    """Hash all that decides each entry's runs. An entry for which that is unsure gets None.

    The steps are traced and not run, so an edit shows however late its effect starts.
    """
    found: dict[str, str | None] = dict.fromkeys(entries)
    batch = task.batch(task.train, [0, 0])
    own = untrained.optimizer
    try:
        steps = [_computation(untrained, batch, training) for training in (True, False)]
    except Exception:
        return found
    shapes = keras.tree.map_structure(lambda a: (a.shape, a.dtype), [task.train, task.valid])
    code = getattr(task.model, "__code__", None)  # It may treat some optimizers differently.
    shared = fingerprint([steps, untrained.get_weights(), shapes, code, keras.__version__])
    for name, entry in entries.items():
        keras.utils.set_random_seed(0)
        try:
            untrained.optimizer, callbacks = entry.optimizer(), entry.make_callbacks()
            step = _computation(untrained, batch, training=True)
            with as_handed_in(callbacks):
                watchers = [_settings_of(callback) for callback in callbacks]
                found[name] = shared and fingerprint([shared, step, watchers, entry.batch_size])
        except Exception:
            continue
        finally:
            untrained.optimizer = own
    return found


def saved_runs(
    folder: PathLike | None, settings: dict[str, Any], known: Mapping[str, str | None]
) -> dict[tuple[str, int], Run]:
    """Return the runs in `folder` by label and seed, less those that must be trained again."""
    if folder is None:
        raise LabError("resume needs a folder to resume from. Pass save_to as well.")
    if not (Path(folder).expanduser() / "results.json").exists():
        return {}
    race, runs = storage.read(folder)
    for key, words in _SHARED.items():
        if race["settings"].get(key) != settings[key]:
            raise LabError(
                f"The race in {folder} had another {words}, or was not saved to be resumed. "
                "Save to another folder."
            )

    def holds(run: Run) -> bool:
        return run.status != "failed" and run.fingerprint == (known[run.name] or "unsure")

    return {(run.name, run.seed): run for run in runs if run.name not in known or holds(run)}
