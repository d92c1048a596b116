"""From raw text in other languages than English to a comparison and a place in the atlas."""

import os
import shlex
from dataclasses import replace

import pytest
from helpers import SHARED, STORIES, serving
from studies import snakemake, write_study

import udshape
from udshape.cli import app
from udshape.corpora.design import Design
from udshape.sources.parser_models import package_folder
from udshape.tasks.atlas import Placement
from udshape.tasks.placing.counts import Atlas

TREEBANKS = {"sv": "Swedish-Talbanken", "pt": "Portuguese-GSD"}
ADPOSITIONS = "pattern { X[upos=ADP] }"


def raw_text_and_treebank(language, folder, monkeypatch):
    """The text of 300 sentences in paragraphs, and the trees of 300 others."""
    if models := os.environ.get("UDSHAPE_SPACY_MODELS"):
        monkeypatch.syspath_prepend(models)
    if not package_folder(f"{language}_core_news_md"):
        pytest.skip(f"{language}_core_news_md is neither installed nor in UDSHAPE_SPACY_MODELS")
    treebank = SHARED / "ud-wide" / f"UD_{TREEBANKS[language]}"
    if not treebank.exists():
        pytest.skip(f"{treebank.name} is not among the development data")
    gold = udshape.read_trees(treebank)
    paragraphs = [" ".join(gold.comments["text"][n : n + 5]) for n in range(0, 300, 5)]
    (folder / "raw.txt").write_text("\n\n".join(paragraphs))
    udshape.write_trees(gold[300:600], folder / "gold.conllu")
    monkeypatch.chdir(folder)
    return udshape.parse("raw.txt", language=language, parser="spacy")


def test_swedish_text_lies_by_swedish_and_then_its_neighbours(tmp_path, monkeypatch):
    nearest = udshape.atlas(raw_text_and_treebank("sv", tmp_path, monkeypatch)).reset_index()
    assert nearest.treebank[0] == "Swedish-Talbanken"
    assert nearest.treebank[1].startswith(("Norwegian", "Danish"))


def corpus_of(name, forest):
    return Design.of({name: forest}, {}).corpora[name]


def as_in_version_2(edge):
    """UD's first version called a verb's nominal modifier nmod, and its second calls it obl."""
    is_old = edge.head == "VERB" and edge.relation.partition(":")[0] == "nmod"
    return edge._replace(relation="obl") if is_old else edge


def test_portuguese_text_lies_by_portuguese_but_for_one_old_label(tmp_path, monkeypatch):
    """The model learned from Bosque, which the atlas lacks. GSD keeps nmod for most obliques."""
    parsed = raw_text_and_treebank("pt", tmp_path, monkeypatch)
    nearest = [name.partition("-")[0] for name in udshape.atlas(parsed).reset_index().treebank[:6]]
    assert {"Portuguese"} < {*nearest} <= {"Portuguese", "Spanish", "Catalan", "French", "Italian"}

    shipped = Atlas.read()
    shipped[(shipped.treebanks.treebank != TREEBANKS["pt"]).to_numpy()].write("others.parquet")
    unseen = udshape.read_trees(SHARED / "ud-wide" / f"UD_{TREEBANKS['pt']}")[300:]
    Atlas.of_corpus(corpus_of(TREEBANKS["pt"], unseen)).write("unseen.parquet")
    atlas = Atlas.read(["others.parquet", "unseen.parquet"])
    renamed = replace(atlas, edges=list(map(as_in_version_2, atlas.edges)))
    assert Placement(corpus_of("text", parsed), renamed).nearest.treebank[0] == TREEBANKS["pt"]


def test_portuguese_text_compares_once_parsed_alike(tmp_path, monkeypatch, capsys):
    parsed = raw_text_and_treebank("pt", tmp_path, monkeypatch)
    unlike = udshape.compare("gold.conllu", parsed)
    command = capsys.readouterr().err.partition("\n  udshape ")[2].splitlines()[0]
    app([*shlex.split(command), "--cores", "1"], standalone_mode=False)
    alike = udshape.compare("gold-reparsed.conllu", parsed)
    assert "may come from the parsing" not in capsys.readouterr().err
    assert alike.excess < unlike.excess / 4


def test_a_study_downloads_the_model_for_a_corpuss_language(tmp_path, udpipe_model):
    swedish = "Barnen gick ner till sjön för att bada, men vattnet var alldeles för kallt. " * 3
    (tmp_path / "a.txt").write_text(swedish)

    def made(language, *names):
        text = {"name": "A", "kind": "text", "paths": "a.txt", "language": language}
        again = {"name": "C", "kind": "reparsed", "of": "B", "parser": "udpipe", "language": "en"}
        corpora = [text, {"name": "B", "paths": str(STORIES)}, again]
        models = {"downloads": {"udpipe_models": url}, "udpipe_model": str(udpipe_model)}
        write_study(tmp_path, corpora=corpora, **models)
        return snakemake(
            tmp_path, *(f"results/trees/{name}.parquet" for name in names), check=False
        )

    with serving(lambda _: (200, {}, udpipe_model.read_bytes())) as url:
        refused = made("fi", "A")
        assert refused.returncode
        assert "`language: sv`" in refused.stdout + refused.stderr
        assert not made("Swedish", "A", "C").returncode
    record = udshape.read_trees(tmp_path / "results/trees/A.parquet").comments["parser"][0]
    assert "swedish-talbanken-ud-2.5-191206.udpipe language=sv" in record
    udshape.write_trees(
        udshape.read_trees(tmp_path / "results/trees/C.parquet"), tmp_path / "c.conllu"
    )
    [record] = set(udshape.read_trees(tmp_path / "c.conllu").comments["parser"])
    assert record.startswith("udpipe model=tiny.udpipe language=en") and record.endswith("given")
