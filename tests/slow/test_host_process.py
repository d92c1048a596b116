import subprocess
import sys

from helpers import RECIPES, STORIES

PROGRAM = """
import multiprocessing, os, sys
import udshape

def excess(metric):
    return udshape.compare(*sys.argv[1:], metric=metric).excess

before = dict(os.environ)
found = [excess(metric) for metric in ("constructions", "ted", "embedding")]
udshape.explain(*sys.argv[1:])
print(sorted({"torch", "ot"} & set(sys.modules)))
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(excess, ["constructions", "ted", "embedding"]).get(60) == found)
udshape.wasserstein([[0], [1]], [[2], [4]])
print([name for name in os.environ if name not in before and name.startswith(("POT", "OMP"))])
"""


def test_comparing_loads_no_torch_and_leaves_the_process_fit_to_fork():
    command = [sys.executable, "-c", PROGRAM, STORIES, RECIPES]
    assert subprocess.check_output(command, text=True).split("\n") == ["[]", "True", "[]", ""]
