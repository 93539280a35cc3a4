"""Deciding from its config whether a model can use a step that was compiled for another.

This only spares the time of tracing, and only for the layers and optimizers of Keras and the lab,
and for a plain `Solver`. For all the rest there is no key, and the traced steps are compared.
"""

import json
import random
import re
from functools import cache
from typing import Any

import keras
import numpy as np
from keras import layers

from hosgdlab import keras_compat, transformer
from hosgdlab.racing.fingerprints import fingerprint
from hosgdlab.solver import Solver
from hosgdlab.support.backend import innermost

# Layers that have no convolution, and draw no random numbers.
_DENSE = (
    *(layers.InputLayer, layers.Flatten, layers.Reshape, layers.Dense, layers.Activation),
    *(layers.ReLU, layers.Softmax, layers.BatchNormalization, layers.LayerNormalization),
    *(layers.Add, layers.Concatenate),
)
# Layers whose computation follows from their config and their variables alone.
_DESCRIBED_BY_CONFIG = (
    *_DENSE,
    *(layers.Conv1D, layers.Conv2D, layers.MaxPooling2D, layers.AveragePooling2D, layers.Dropout),
    *(layers.GlobalAveragePooling1D, layers.GlobalAveragePooling2D, layers.Embedding),
    *(layers.RMSNormalization, *transformer.LAYERS),
)
_TRUSTED_MODULES = r"keras\b|hosgdlab\.(schedules|transformer)$"


def _made_of(model: keras.Model, kinds: tuple[type, ...]) -> bool:
    is_kerass = type(model).__module__.startswith("keras.")
    return is_kerass and all(type(layer) in kinds for layer in model.layers)


def is_dense(model: keras.Model) -> bool:
    """Say whether a model gains from a loop that XLA compiles for a CPU. Convolutions lose."""
    return _made_of(model, _DENSE)


def _is_patched(thing: object) -> bool:
    """Say whether one of an object's methods was replaced, as RateRecorder does."""
    own = vars(thing).keys() - {"build", "loss"}  # Keras itself sets these two.
    return any(callable(getattr(type(thing), name, None)) for name in own)


def _has_own_code(config: Any) -> bool:
    if isinstance(config, list | tuple):
        return any(map(_has_own_code, config))
    if not isinstance(config, dict):
        return False
    trusted = re.match(_TRUSTED_MODULES, str(config.get("module", "keras")))
    is_function = config.get("class_name") in ("function", "__lambda__")
    return is_function or not trusted or _has_own_code(list(config.values()))


@cache
def _attributes_of_any_solver() -> set[str]:
    """Return the attributes that a Solver's config and its model's variables account for."""
    (solver := Solver(name="plain")).build([keras.Variable(0.0, name="plain")])
    return set(vars(solver))


def _rule_of(solver: Solver) -> str | None:
    """Hash a Solver's `init` and `step`, with all that they can read, if it changes no more."""
    inherited = {*dir(keras.optimizers.Optimizer), *vars(Solver)} - {"init", "step"}
    kinds = [kind for kind in type(solver).__mro__ if kind not in Solver.__mro__]
    methods = {name for kind in kinds for name, value in vars(kind).items() if callable(value)}
    if methods & inherited:
        return None
    # A rule that draws from Python's or NumPy's generator gets constants that depend on the seed.
    generators = random.getstate(), np.random.get_state()  # noqa: NPY002
    usual = _attributes_of_any_solver()
    own = {name: value for name, value in vars(solver).items() if name not in usual}
    return fingerprint([type(solver), own, generators])


def _optimizer_of(model: keras.Model) -> Any:
    """Return what decides the optimizer's steps, to be serialised, or None if that is unsure."""
    optimizer, inner = model.optimizer, innermost(model.optimizer)
    if keras_compat.decay_exclusions(inner):
        return None
    if isinstance(optimizer, Solver):
        # A rule may read the variables' names, with the numbers that the key leaves out.
        rule, paths = _rule_of(optimizer), [variable.path for variable in model.variables]
        return rule and [rule, paths, optimizer.get_config()]
    if _is_patched(optimizer) or _is_patched(inner) or inner.get_config().get("exclude_layers"):
        return None
    return optimizer


def compile_cache_key(model: keras.Model, training: bool = True) -> str | None:
    """Return a key that is equal for models that differ in their variables' values alone."""
    if not _made_of(model, _DESCRIBED_BY_CONFIG) or any(map(_is_patched, [model, *model.layers])):
        return None
    try:
        if (optimizer := _optimizer_of(model) if training else "") is None:
            return None
        compiled = model.get_compile_config() | {"optimizer": optimizer}
        config = keras.saving.serialize_keras_object([model.get_config(), compiled])
        variables = [([*v.shape], v.dtype, v.trainable) for v in model.variables]
        text = json.dumps([config, variables])
    except Exception:  # A loss, a metric or an optimizer need not have a config.
        return None
    if _has_own_code(config):
        return None
    # A constant rate is a variable's value, and Keras numbers the layers of each new model anew.
    text = re.sub(r'"(learning_rate|shared_object_id)": [\d.e+-]+', "", text)
    names = dict.fromkeys(re.findall(r'"name": ("[^"]+")', text))
    plain = {name: str(n) + re.sub(r'(_\d+)?"', "", name) for n, name in enumerate(names)}
    return re.sub(r'"[^"]+"', lambda word: plain.get(word[0], word[0]), text)
