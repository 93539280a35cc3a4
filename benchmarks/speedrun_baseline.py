"""Tune the speedrun's baseline, and write every trial to a CSV file.

Each workload is searched by itself, for the fewest steps to its target:

1. 48 settings are drawn from wide ranges, and run on two seeds.
2. Twice, 16 more are drawn near the best four so far, and run on the same seeds.
3. The best six are run on six new seeds, and the best of those wins.

    python benchmarks/speedrun_baseline.py docs/speedrun_baseline.csv
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

import hosgdlab  # noqa: F401  (Chooses the backend.)
from hosgdlab.speedrun.baseline import Setting
from hosgdlab.speedrun.scoring import steps_to_target
from hosgdlab.speedrun.trial import measure
from hosgdlab.speedrun.workloads import WORKLOADS, Workload
from hosgdlab.support.files import csv_text

# Each is drawn evenly on a log scale. For the two betas, the range is that of 1 − β.
RANGES = np.log(
    [(2e-3, 0.1), (0.03, 0.6), (1e-3, 0.3), (3e-3, 1), (0.3, 1), (0.01, 0.4), (0.15, 1)]
)


def setting_at(place: Any) -> Setting:
    """Return the setting at a place in the unit cube, with two significant digits."""
    values = [float(f"{v:.2g}") for v in np.exp(RANGES[:, 0] + place * np.diff(RANGES)[:, 0])]
    return Setting(values[0], round(1 - values[1], 4), round(1 - values[2], 4), *values[3:])


def search(workload: Workload) -> list[list[object]]:
    """Return a row for each trial. The last is the winner's."""
    rng, rows = np.random.default_rng(0), list[list[object]]()

    def best_first(stage: int, places: Any, seeds: range) -> list[tuple[float, Any]]:
        tried = []
        for place in places:
            runs = measure(setting_at(place).build, workload, seeds)
            logs = np.log([steps_to_target(workload, losses) for losses in runs["losses"]])
            tried.append((round(float(np.exp(logs.mean())), 1), [*place]))
            print(workload.name, stage, setting_at(place), tried[-1][0], flush=True)
        rows.extend([workload.name, stage, *setting_at(p), n] for n, p in sorted(tried)[::-1])
        return sorted(tried)

    tried = best_first(1, rng.random((48, len(RANGES))), range(2))
    for _ in range(2):
        near = np.repeat([place for _, place in tried[:4]], 4, axis=0)
        near = np.clip(near + 0.15 * rng.normal(size=near.shape), 0, 1)
        tried = sorted(tried + best_first(2, near, range(2)))
    best_first(3, [place for _, place in tried[:6]], range(2, 8))
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--workloads", nargs="+", default=[w.name for w in WORKLOADS])
    arguments = parser.parse_args()
    table = [row for w in WORKLOADS if w.name in arguments.workloads for row in search(w)]
    header = ["workload", "stage", *Setting._fields, "steps"]
    arguments.out.write_text(csv_text([header, *table]), encoding="utf-8", newline="")
