# The starter loses, by more than the seeds differ.
standing = first.standings["starter"]
assert 1.5 < standing.score < 2.1 and standing.interval[0] > 1 and standing.misses[2] == 3
assert (standing.baseline_steps < [[w.steps] for w in standing.workloads]).all()

# The ablation.
constant, late, early = ablation.standings.values()
assert constant.score > late.score and late.interval[0] > early.interval[1]
assert constant.misses[0] >= 3 and 0.85 < early.score < 1.25

# The winner's curse.
explorer.controls["tries"].value = 20
assert explorer.outcome == "The median student reports 0.90, from 60 runs."

# The reference entry wins, by more than the seeds differ.
from hosgdlab.checker.progress import latest  # noqa: E402

low, high = (float(word.rstrip(".")) for word in latest("speedrun").evidence[-1].split()[5:8:2])
assert 0.35 < low < high < 0.75
