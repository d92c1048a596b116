"""The workflow's atlas, from a folder and from a release that is downloaded."""

import io
import re
import tarfile

import pandas as pd
import yaml
from helpers import RECIPES, STORIES, run, serving

import udshape


def treebanks():
    stories, recipes = STORIES.read_text(), RECIPES.read_text()
    return {
        "English-Stories": stories,
        "English-Recipes": recipes,
        "French-Wordless": re.sub(
            r"(?m)^(\d+\t)[^\t]+", r"\1_", stories.replace("\tdet\t", "\tnmod\t")
        ),
        "German-Tiny": "\n\n".join(recipes.split("\n\n")[:4]) + "\n\n",
    }


def test_a_downloaded_release_becomes_an_atlas(tmp_path):
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tar:
        for name, trees in treebanks().items():
            for file, text in {"x-ud-test.conllu": trees, "README.md": "License: CC0\n"}.items():
                member = tarfile.TarInfo(f"ud-treebanks-v2.99/UD_{name}/{file}")
                member.size = len(text.encode())
                tar.addfile(member, io.BytesIO(text.encode()))
    with serving(lambda _: (200, {}, archive.getvalue())) as address:
        source = {"url": f"{address}/ud-treebanks-v2.99.tgz", "sha256": None}
        (tmp_path / "c.yaml").write_text(yaml.dump({"downloads": {"ud": source}}))
        run("run", "atlas", "--configfile", "c.yaml", cwd=tmp_path)
    folder = tmp_path / "results/atlas"
    found = pd.read_csv(folder / "treebanks.csv").set_index("treebank")
    row = found.loc["French-Wordless"]
    assert (row.genus, row.release, row.licence, row.splits) == ("Romance", 2.99, "CC0", "test")
    assert "no words" in row.note and "left out" in found.note["German-Tiny"]
    assert len(pd.read_csv(folder / "distances.csv")) == 3
    assert all((folder / f"{name}.pdf").stat().st_size for name in ("map", "dendrogram"))
    assert udshape.atlas(RECIPES, atlas=folder / "atlas.parquet").treebank[0] == "English-Recipes"


def test_a_new_treebank_is_the_only_one_counted_again(tmp_path):
    (tmp_path / "mine").mkdir()
    counted = []
    for names in (list(treebanks())[:3], ["German-Tiny"]):
        for name in names:
            (tmp_path / f"mine/{name}.conllu").write_text(treebanks()[name])
        said = run("run", "results/atlas/orders.csv", "--config", "ud_dir=mine", cwd=tmp_path)
        counted.append((said.stdout + said.stderr).count("(Rule: count_treebank)"))
    assert counted == [3, 1]
