"""Time the first release's lessons 2 and 8, on that release's package and on this one.

    python benchmarks/released_lessons.py [--rounds 2]

It needs the repository's history. Each time includes the kernel's start.
"""

import argparse
import os
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

import nbclient
import nbformat
from speed import ratio_text

ROOT, RELEASE = Path(__file__).resolve().parents[1], "f09e30d"


def seconds(lesson: Path, package: Path) -> float:
    """Run a lesson in an empty folder, with the `hosgdlab` that lies in the folder `package`."""
    notebook = nbformat.read(lesson, as_version=4)
    check = f"assert lab.__file__.startswith({str(package)!r}), lab.__file__"
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        nbclient.NotebookClient(notebook, kernel_name="python3").execute(
            cwd=folder, env=os.environ | {"PYTHONPATH": str(package)}
        )
        return time.perf_counter() - start


def main() -> None:
    """Print each lesson's times, and the median and range of the rounds' own ratios."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2)
    rounds = range(parser.parse_args().rounds)
    with tempfile.TemporaryDirectory() as folder:
        released, archive = Path(folder), Path(folder) / "release.zip"
        subprocess.check_call(["git", "archive", "-o", archive, RELEASE, "hosgdlab"], cwd=ROOT)
        zipfile.ZipFile(archive).extractall(released)
        for lesson in sorted(ROOT.glob("tests/released/lessons/0[28]_*.ipynb")):
            times = [(seconds(lesson, ROOT), seconds(lesson, released)) for _ in rounds]
            now, then = zip(*times, strict=True)
            print(f"{lesson.stem:24} {ratio_text(now, then, 'seconds')}", flush=True)


if __name__ == "__main__":
    main()
