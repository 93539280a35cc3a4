"""When the runs of a `Solver` may share one trace of their step, and when they may not."""

import keras
import numpy as np
import pytest
from keras import layers

import hosgdlab as lab
from hosgdlab.racing.fast_fit.compile_cache_key import compile_cache_key
from regression import assert_same, by_keras, race

pytestmark = pytest.mark.backend


def named(optimizer):
    hidden, last = layers.Dense(6, "tanh", name="hidden"), layers.Dense(1, name="last")
    model = keras.Sequential([keras.Input((4,)), hidden, last], name="named")
    model.compile(optimizer, "mse", metrics=["mae"])
    return model


def key(optimizer, training=True):
    keras.utils.set_random_seed(0)
    model = lab.create_Transformer(optimizer, width=16)
    optimizer.build(model.trainable_variables)
    return compile_cache_key(model, training)


def test_a_solver_is_traced_once_for_all_its_rates(monkeypatch):
    traces, real = [], keras.Sequential.train_step

    def counting(model, *arguments):
        traces.append(model)
        return real(model, *arguments)

    for base in keras.Model.__mro__:
        if "train_step" in vars(base):
            monkeypatch.setattr(base, "train_step", counting)
    runs = race({str(rate): lab.AdamW(rate) for rate in (0.01, 0.02, 0.04)}, named).runs
    assert {*traces} == {runs[0].model}
    assert_same(runs[2], by_keras(lambda: lab.AdamW(0.04), named))


def test_the_transformers_key_ignores_the_rate_alone():
    assert None is not key(lab.AdamW(0.1)) == key(lab.AdamW(0.2)) != key(lab.AdamW(beta_1=0.5))
    assert None is not key(lab.AdamW(), False) == key(keras.optimizers.SGD(), False)


def from_a_table():
    table = {}

    class Rule(lab.Solver):
        def step(self, w, g, state, lr, k):
            return w - lr * table["gain"] * g, state

    return lambda gain: table.update(gain=gain) or Rule(0.1)


def from_an_attribute():
    class Rule(lab.Solver):
        def step(self, w, g, state, lr, k):
            return w - lr * self._gain * g, state

    return lambda gain: setattr(rule := Rule(0.1), "_gain", gain) or rule


def from_a_closure():
    def make(gain):
        class Rule(lab.Solver):
            def step(self, w, g, state, lr, k):
                return w - lr * gain * g, state

        return Rule(0.1)

    return make


def from_the_first_rate():
    class Rule(lab.Solver):
        def build(self, variables):
            super().build(variables)
            self.first = float(self.learning_rate.numpy())

        def step(self, w, g, state, lr, k):
            return w - self.first * g, state

    return lambda gain: Rule(0.1 * gain)


@pytest.mark.parametrize(
    "recipe", [from_a_table, from_an_attribute, from_a_closure, from_the_first_rate]
)
def test_a_value_that_the_config_leaves_out_is_still_each_runs_own(recipe):
    make = recipe()
    _, second = race({"a": lambda: make(1.0), "b": lambda: make(0.5)}, named).runs
    assert second.fast
    expected = by_keras(lambda: keras.optimizers.SGD(0.05), named).history.history["loss"]
    assert second.history["loss"] == pytest.approx(expected, rel=2e-4)


def test_a_constant_that_a_rule_draws_follows_the_seed():
    class Rule(lab.Solver):
        def step(self, w, g, state, lr, k):
            return w - lr * np.random.uniform() * g, state  # noqa: NPY002

    _, second = race({"a": Rule(0.1)}, named, seeds=[0, 1]).runs
    assert second.history == race({"a": Rule(0.1)}, named, seeds=[1]).runs[0].history
