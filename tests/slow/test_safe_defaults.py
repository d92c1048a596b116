"""Without options, an answer is right or refused, and nothing is lost or passed on."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import RECIPES, SHARED, STORIES, labelled, needs_treebanks, run, synthetic
from reports import data_of

import udshape
from udshape import Forest, UdshapeError
from udshape.formats.conllu.writer import write_conllu
from udshape.trees.groups import blanks, short_names
from udshape.trees.labels import Labels

A, B = (labelled("English", 300, seed, per_document=10) for seed in (0, 1))


def with_cells(source, change):
    """A file's text, with `change` applied to the cells of each word."""
    rows = (line.split("\t") for line in source.read_text().split("\n"))
    return "\n".join("\t".join(change(row) if len(row) == 10 else row) for row in rows)


def test_the_default_metric_follows_the_labels():
    clear = B.with_columns(upos=B.tag_labels.renamed(str.lower))
    chosen = [
        udshape.compare(A, other, trials=1).metric for other in (B, synthetic("English", 50), clear)
    ]
    assert chosen == ["constructions", "embedding", "embedding"]
    assert udshape.compare(A, B, model="ted", trials=1).metric == "embedding"


@pytest.mark.parametrize("has_words", [True, False])
def test_a_model_never_judges_the_sentences_that_it_learned(cli, has_words):
    for name, seed in (("a", 0), ("b", 1)):
        forest = labelled("English", 900, seed, max_words=30)
        forest = forest[forest.lengths > 11][:80]
        write_conllu(name, forest if has_words else forest.with_columns(words=blanks(80)))
        write_conllu(
            f"more-{name}", Forest.concatenate([forest, labelled("English", 60, seed + 2)])
        )
    cli("train", "a", "b", "-o", "m", "--epochs", 1, "--width", 16)
    assert "was trained on" in cli("compare", "a", "b", "--model", "m")[0]
    [row] = json.loads(
        cli("compare", "more-a", "more-b", "--model", "m", "--json", "--no-explain")[1]
    )
    assert row["sample_size"] <= 68
    assert row["training_note"].startswith("Left out: 14")


@needs_treebanks
def test_the_strongest_finding_is_listed_although_one_side_has_none(tmp_path):
    from xopen import xopen

    dev, test = (SHARED / f"ud/UD_English-EWT/en_ewt-ud-{s}.conllu.gz" for s in ("dev", "test"))
    with xopen(test) as file:
        lines = [line.split("\t") for line in file.read().split("\n")]
    for a, b in zip(lines, lines[1:], strict=False):  # noqa: RUF007
        if len(a) == len(b) == 10 and (a[7], b[7], a[6]) == ("case", "nmod:poss", b[6]):
            a[1:], b[1:] = b[1:], a[1:]
    (tmp_path / "swapped").write_text("\n".join(map("\t".join, lines)))
    table = udshape.constructions(dev, tmp_path / "swapped")
    assert (table.pattern[0], table.listed[0]) == ("PRON <nmod ADP <case NOUN", True)


def test_a_significant_construction_is_listed_or_holds_one_that_is():
    table = udshape.constructions(A, labelled("Arabic", 300, per_document=10))
    pairs = table[table.listed & table.contribution.notna()]

    def edges(request):
        tags = dict(re.findall(r"(\w) \[upos=(\w+)", request))
        found = re.findall(r"(\w) -\[1=(\w+)[^>]*> (\w); (\w)", request)
        return {(tags[h], relation, tags[d], first == d) for h, relation, d, first in found}

    listed = {(*edges(row.grew), row.log_ratio > 0) for row in pairs.itertuples()}
    hidden = table[(table.q_value < 0.05) & ~table.listed]
    assert len(hidden) > 10
    for row in hidden.itertuples():
        assert any((edge, row.log_ratio > 0) in listed for edge in edges(row.grew)), row.pattern


def test_dependency_length_leaves_punctuation_out(tmp_path):
    rows = [
        ("Well", "INTJ", 4),
        (",", "PUNCT", 4),
        ("we", "PRON", 4),
        ("go", "VERB", 0),
        (".", "PUNCT", 4),
    ]
    text = "".join(
        f"{n}\t{w}\t_\t{t}\t_\t_\t{h}\tdep\t_\t_\n" for n, (w, t, h) in enumerate(rows, 1)
    )
    (tmp_path / "a").write_text("".join(f"{text.replace('Well', f'w{n}')}\n" for n in range(9)))
    assert udshape.explain(A, tmp_path / "a").statistics["dependency_length"] == (2 + 1) / 2


def test_xpos_serves_where_there_is_no_upos(tmp_path):
    (tmp_path / "a").write_text(with_cells(STORIES, lambda row: [*row[:4], f"x{row[3]}", *row[5:]]))
    (tmp_path / "b").write_text(
        with_cells(RECIPES, lambda row: [*row[:3], "_", f"x{row[3]}", *row[5:]])
    )
    table = udshape.constructions(tmp_path / "a", tmp_path / "b", tags="xVERB")
    assert (table.pattern[0], "H [xpos=xVERB]" in table.grew[0]) == ("xNOUN <nsubj xVERB", True)
    (tmp_path / "t.csv").write_text("id,upos,xpos,head\n1,,NN,0\n")
    assert list(udshape.read_trees(tmp_path / "t.csv").tags) == ["NN"]


@pytest.mark.parametrize("n_untagged", [2, 150, 299])
def test_missing_labels_are_no_syntax(n_untagged):
    codes = np.where(B.tree_of_word() < n_untagged, 0, B.tag_labels.codes)
    partly = B.with_columns(upos=Labels(codes, B.tag_labels.names))
    found = udshape.compare(A, partly)
    assert (found.metric, found.p_value > 0.05, abs(found.excess) < 0.01) == (
        "constructions",
        True,
        True,
    )
    assert ("lacks some tags" in found.label_note) == (n_untagged > 2)
    assert not udshape.constructions(A, partly).listed.any()


@pytest.mark.parametrize("command", ["compare", "matrix", "constructions"])
def test_a_reference_that_is_too_small_is_an_error(cli, command):
    write_conllu(
        "a", replace(A, comments={"kind": np.repeat([*"xyz"], [145, 145, 10]).astype(object)})
    )
    assert (
        "The reference z has 10 sentences" in cli(command, "a", "--by", "kind", "--against", "z")[0]
    )


def test_scores_obey_the_length_control():
    flat = [heads if len(heads) < 9 else [0] + [1] * (len(heads) - 1) for heads in A.to_lists()]
    parsed = replace(A, heads=Forest.from_heads(flat).heads)
    assert udshape.compare(A, parsed).uas < udshape.compare(A, parsed, lengths="1-8").uas == 100


def test_naming_the_units_does_not_change_the_groups(cli):
    write_conllu("a", labelled("English", 90, per_document=30))
    rows = json.loads(cli("matrix", "a", "--by", "newdoc", "--documents", "none", "--json")[1])
    assert [(row["a"], row["b"], row["unit"]) for row in rows][:2] == [
        ("d0", "d1", "sentence"),
        ("d0", "d2", "sentence"),
    ]
    assert ["inputs" in row for row in rows] == [True, False, False]


def test_no_corpus_or_tree_is_taken_for_another():
    with pytest.raises(UdshapeError, match="read the same"):
        udshape.matrix({1: A, "1": B, "c": A})
    forest = Forest.from_heads([[0], [0, 1], [2, 0, 2]])
    assert forest.text(-2) == forest.text(1) == "2, heads 0 1"


@pytest.mark.parametrize("command", ["report", "embed", "train"])
def test_an_output_replaces_its_own_kind_and_no_treebank(cli, command):
    Path("x.conllu").write_text(STORIES.read_text())
    more = {"report": ["--points", 10], "train": ["--epochs", 1, "--width", 16]}.get(command, [])
    assert "so it is not replaced" in cli(command, "-o", "x.conllu", RECIPES, *more)[0]
    assert Path("x.conllu").read_text() == STORIES.read_text()
    assert [cli(command, "-o", "out", RECIPES, *more)[0] for _ in range(2)] == [0, 0]


def test_nothing_private_is_passed_on(cli):
    (folder := Path("patient-smith").absolute()).mkdir()
    for source in (STORIES, RECIPES):
        text = source.read_text().replace(
            "# sent_id", "# email = ann@example.org\n# age = 41\n# sent_id"
        )
        (folder / source.name).write_text(text + "1\ta\t_\t_\t_\t_\t1\t_\t_\t_\n")
    for inputs in ([folder, "--by", "file"], sorted(folder.iterdir())):
        cli("report", *inputs, "-o", "r.html", "--points", 10, "--comment", "age")
        passed_on = [Path("r.html").read_text(), json.dumps(data_of(Path("r.html")))]
        passed_on += [
            cli(command, *inputs, "--json")[1] for command in ("compare", "constructions")
        ]
        passed_on += [cli("matrix", *inputs, "--json", "-o", "f.svg")[1], Path("f.svg").read_text()]
        assert not re.search("smith|ann@", "".join(passed_on))
        assert '["age", "41"]' in passed_on[1]


def test_short_names_keep_only_what_tells_files_apart():
    paths = ["/home/ann/run1/out/x", "/home/ann/run2/out/x", "/home/ann/y", "x"]
    assert list(short_names(paths).values()) == ["run1/out/x", "run2/out/x", "y", "x"]
    assert list(short_names(paths[:3]).values()) == ["run1/x", "run2/x", "y"]


@pytest.mark.parametrize("seed", [-1, 10**22])
def test_any_whole_number_is_a_seed(cli, seed):
    assert cli("train", STORIES, "-o", "m", "--epochs", 1, "--width", 16, "--seed", seed)[0] == 0


def test_no_option_is_ignored_without_a_word(cli):
    notices = cli("neighbors", STORIES, RECIPES, "--exact", "--candidates", 9, "--model", "common")[
        2
    ]
    assert "ignores candidates and model" in notices
    assert (
        "draws no samples"
        in cli("compare", STORIES, RECIPES, "--sample-size", 20, "--no-explain")[2]
    )
    Path("a").write_text(STORIES.read_text().replace("# sent_id", "# who = x\n# sent_id"))
    assert cli("inspect", "a", RECIPES, "--documents", "who")[0] == 0


def test_a_dash_is_standard_output(tmp_path):
    done = run("embed", STORIES, "-o", "-", cwd=tmp_path, errors="replace")
    assert (done.stdout[:4], done.stdout[-4:], list(tmp_path.iterdir())) == ("PAR1", "PAR1", [])
    assert "vectors to standard output" in done.stderr
