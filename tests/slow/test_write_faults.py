"""A full disk and a read-only folder, on a real file system of the test's own."""

import errno
import shutil
import subprocess
import sys

import pytest
from helpers import STORIES

from udshape import UdshapeError
from udshape.formats.files import atomic

WRITE_EVERY_KIND = """
import os, sys
import pandas as pd
import udshape
from udshape.formats.parquet import write_parquet
from udshape.formats.tables import write_csv
from udshape.sources.replies import Reply, ReplyStore
from udshape.tasks.embed import embed_to_file

folder, forest, model = sys.argv[1], udshape.read_trees(sys.argv[2]), udshape.load_model("common")
for write in (
    lambda: write_parquet(f"{folder}/trees.parquet", forest),
    lambda: embed_to_file({"x": [forest]}, model, f"{folder}/vectors.parquet"),
    lambda: model.save(f"{folder}/model.safetensors"),
    lambda: write_csv(f"{folder}/table.csv", pd.DataFrame({"n": range(9000)})),
    lambda: ReplyStore(folder).put({}, Reply("x" * 9000)),
):
    try:
        write()
    except udshape.UdshapeError as error:
        print(error)
print([name for _, _, names in os.walk(folder) for name in names])
"""


@pytest.mark.parametrize(
    ("options", "message"),
    [("size=4k", "No space left on device. Free some"), ("ro", "Read-only file system. Choose")],
)
def test_each_kind_of_file_fails_with_a_remedy_and_leaves_nothing(tmp_path, options, message):
    # The mount is private to the child process, and ends with it.
    script = f'mount -t tmpfs -o {options} tmpfs "$0" && exec "$@"'
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    if (
        not shutil.which("unshare")
        or subprocess.run([*mounted, "true"], capture_output=True).returncode
    ):
        pytest.skip("needs a mount namespace")
    command = [*mounted, sys.executable, "-c", WRITE_EVERY_KIND, tmp_path, STORIES]
    *errors, left = subprocess.check_output(command, text=True).splitlines()
    assert [message in error for error in errors] == [True] * 5
    assert left == "[]"


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(UdshapeError, match="quota"), atomic(path) as scratch:
        scratch.write_text("half of the n")
        raise OSError(errno.EDQUOT, "Disk quota exceeded")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table.csv", "old")]
