"""A config of questions: its plan, shards and answers. tests/slow runs it under Snakemake."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from helpers import RECIPES, ROOT, STORIES
from hypothesis import given, settings
from hypothesis import strategies as st

import udshape
from udshape import UdshapeError
from udshape.cli import app
from udshape.queries.matching import Matcher
from udshape.sources.udpipe_models import ENDING
from udshape.study.answers import answer
from udshape.study.counting import count_shard
from udshape.study.own_corpora import parse_shard, store_parsed, store_trees
from udshape.study.question_config import asks_questions
from udshape.study.question_plan import QuestionPlan
from udshape.study.text_shards import shards_of

OBJECTS = "pattern { V -[obj]-> O }"
CORPORA = [{"name": path.stem, "paths": str(path)} for path in (STORIES, RECIPES)]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def planned(question, corpora=CORPORA, **settings):
    plan = QuestionPlan({"corpora": corpora, "questions": [{"name": "q", **question}], **settings})
    plan.check()
    return plan


def answered(plan):
    question, folder = plan.question("q"), Path("results/questions/q")
    for name in question.corpora:
        stored = plan.stored(name, "q")
        files = [shard.files for shard in plan.shards(name).values()]
        for own, shard in zip(files, stored.shards, strict=True):
            store_trees(plan.entry(name), own, shard, is_shard=plan.is_in_shards(name))
        for shard, counts in zip(stored.shards, stored.counts, strict=False):
            count_shard(plan.counted("q"), shard, counts)
    answer(question, {name: plan.stored(name, "q") for name in question.corpora}, 1, folder)
    return folder


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


# For each task, a question's options and the command's arguments.
BOTH, WHETHER = [STORIES, RECIPES], ["--whether", "O [upos=NOUN]"]
CHOICE = {"request": OBJECTS, "whether": WHETHER[1]}
ASKED = {
    "collocations": (CHOICE | {"key": "V.lemma"}, [OBJECTS, *BOTH, *WHETHER, "--key", "V.lemma"]),
    "compare": ({}, BOTH),
    "constructions": ({"tags": "VERB", "size": 2}, [*BOTH, "--tag", "VERB", "--size", 2]),
    "count": ({"request": OBJECTS, "key": "O.upos"}, [OBJECTS, *BOTH, "--key", "O.upos"]),
    "design": ({}, BOTH),
    "evaluate": ({"corpora": ["stories", "copy"]}, [STORIES, "copy.conllu"]),
    "explain": ({"metric": "constructions"}, [*BOTH, "--metric", "constructions"]),
    "matches": (CHOICE | {"sample": 9}, [OBJECTS, *BOTH, *WHETHER, "--sample", 9]),
    "matrix": ({}, BOTH),
    "neighbors": ({"k": 1, "exact": True}, [*BOTH, "-k", 1, "--exact"]),
    "profile": ({}, BOTH),
    "variation": (
        CHOICE | {"predictors": "proj_size(O)"},
        [OBJECTS, *BOTH, *WHETHER, "--predictor", "proj_size(O)"],
    ),
}


@pytest.mark.parametrize("task", ASKED)
def test_each_task_answers_as_its_command_does(task):
    options, arguments = ASKED[task]
    corpora = CORPORA
    if task == "evaluate":
        Path("copy.conllu").write_text(STORIES.read_text().replace("\tobj\t", "\tiobj\t"))
        corpora = [*CORPORA, {"name": "copy", "paths": "copy.conllu"}]
    folder = answered(planned({"task": task, **options}, corpora))
    assert (folder / "printed.txt").read_text() == command(task, *arguments, "-o", "theirs.csv")
    assert (folder / "table.csv").read_text() == Path("theirs.csv").read_text()
    assert f"udshape {udshape.__version__}" in (folder / "methods.txt").read_text()
    has_figure = ".pdf" in getattr(udshape, task).task.result.ENDINGS
    assert (folder / "figure.pdf").exists() == has_figure


def speeches(folder, source):
    """Two files of one name in any such folder, with documents and a table beside each."""
    folder.mkdir()
    sentences = source.read_text().strip().split("\n\n")
    for part in (0, 1):
        ids = [f"{folder.name}-{part}-{n}" for n in range(6)]
        documents = [
            f"# newdoc id = {id_}\n" + "\n\n".join(sentences[30 * part + 5 * n :][:5])
            for n, id_ in enumerate(ids)
        ]
        (folder / f"day{part}.conllu").write_text("\n\n".join(documents) + "\n\n")
        table = pd.DataFrame({"ID": ids, "year": [2019, 2020] * 3})
        table.to_csv(folder / f"day{part}-meta.tsv", sep="\t", index=False)
    return {"name": folder.name, "paths": folder.name}


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"by": "year", "against": "b/2020"}, "--by year --against b/2020"),
        ({"by": "file"}, "--by file"),
    ],
)
def test_tables_beside_the_files_and_files_of_one_name_are_as_for_the_command(options, flags):
    corpora = [speeches(Path("a"), STORIES), speeches(Path("b"), RECIPES)]
    plan = planned({"task": "count", "request": OBJECTS, **options}, corpora, metadata="-meta.tsv")
    assert len(plan.question_files("q")) == 4
    asked = ["count", OBJECTS, "a", "b", "--metadata=-meta.tsv", *flags.split()]
    folder = answered(plan)
    assert (folder / "table.csv").read_text() == command(*asked, "--csv")
    assert (folder / "methods.txt").read_text() == command(*asked, "--methods")


@pytest.mark.parametrize(
    ("options", "arguments", "is_matched_again"),
    [
        ({"task": "count", **CHOICE}, [OBJECTS, *WHETHER], False),
        (
            {"task": "count", "request": "passives", "per": OBJECTS},
            ["passives", "--per", OBJECTS],
            False,
        ),
        ({"task": "profile", "features": "english"}, ["--features", "english"], False),
        (
            {"task": "count", "request": OBJECTS, "key": "O.upos"},
            [OBJECTS, "--key", "O.upos"],
            True,
        ),
        ({"task": "count", "request": "global { year = 2019 }"}, ["global { year = 2019 }"], True),
    ],
)
def test_shards_add_up_to_the_figures_of_the_command(
    options, arguments, is_matched_again, monkeypatch
):
    folders = [speeches(Path("a"), STORIES), speeches(Path("b"), RECIPES)]
    Path("b/day2.conllu").write_text(
        "1\tNo\t_\tX\t_\t_\t7\tdep\t_\t_\n\n"
    )  # a shard without a tree
    settings = {"metadata": "-meta.tsv", "megabytes_per_tree_shard": 1e-6}
    plan = planned(options | {"by": "year", "where": "sent_id!=1$"}, folders, **settings)
    flags = ["--metadata=-meta.tsv", "--by", "year", "--where", "sent_id!=1$", "--csv"]
    expected = command(options["task"], *arguments, "a", "b", *flags)
    assert len(plan.stored("b").shards) == 3
    assert (answered(plan) / "table.csv").read_text() == expected

    matched, batches = [], Matcher.batches
    monkeypatch.setattr(Matcher, "batches", lambda self: matched.append(self) or batches(self))
    plan.question("q").ask({name: plan.stored(name, "q") for name in "ab"}, 1)
    assert bool(matched) == is_matched_again


def test_an_answer_without_a_figure_says_so_and_keeps_no_old_one():
    assert (answered(planned({"task": "constructions"})) / "figure.pdf").exists()
    folder = answered(planned({"task": "constructions", "rare": True}))
    assert not list(folder.glob("figure.*"))
    assert "There is no figure" in (folder / "conclusion.txt").read_text()


COUNT = {"task": "count", "request": OBJECTS}


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"task": "cuont"}, "unknown task 'cuont'; did you mean 'count'"),
        ({"task": "parse"}, "unknown task 'parse'"),
        ({"task": "count"}, "count needs `request`"),
        (COUNT | {"wether": "O << V"}, "did you mean 'whether'"),
        (COUNT | {"corpus": "stories"}, "did you mean 'corpora'"),
        (COUNT | {"corpora": ["storeis"]}, "did you mean 'stories'"),
        (COUNT | {"corpora": ["stories"] * 2}, "is used 2 times"),
        (COUNT | {"request": "pattern { V -[obj]-> }"}, "expected one of"),
        (COUNT | {"against": "recipe"}, "did you mean 'recipes'"),
        (COUNT | {"whether": "X << V"}, "X"),
        (COUNT | {"whether": {"V": "O"}}, "Put the value in quotes"),
        (COUNT | {"per": "sentence"}, "did you mean 'sentences'"),
        (COUNT | {"metadata": "absent.csv"}, "absent.csv"),
        (COUNT | {"parser": "udpipe"}, "set it under `corpora`"),
        ({"task": "compare", "metric": "tedd"}, "did you mean 'ted'"),
        ({"task": "constructions", "size": "large"}, "size: .* integer"),
        ({"task": "profile", "features": "englsh"}, "english"),
        ({"task": "variation", **CHOICE, "predictors": "Q.upos"}, "Q"),
        ({"task": "collocations", **CHOICE, "key": "Q.upos"}, "Q"),
        ({"task": "typology", "x": "head_finl", "y": "head_final"}, "did you mean 'head_final'"),
        ({"task": "atlas"}, "atlas takes at most 1"),
        ({"task": "evaluate", "corpora": "stories"}, "evaluate needs at least 2"),
    ],
)
def test_a_mistake_in_a_question_is_refused_by_the_plan(question, message):
    with pytest.raises(UdshapeError, match=rf"(?s)questions\[q\].*{message}"):
        planned(question)


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ({"paths": "absent"}, "absent does not exist"),
        ({"paths": str(ROOT / "examples/texts.csv")}, "name its `language`"),
        ({"paths": str(STORIES), "parser": "udpipe"}, "holds trees already"),
        ({"paths": [str(STORIES)] * 2}, "2 times"),
        ({"paths": str(STORIES), "comments": []}, "has no effect"),
        ({"paths": "results/corpora/A.parquet"}, "a folder that it writes to"),
    ],
)
def test_a_mistake_in_a_corpus_is_refused_by_the_plan(corpus, message):
    udshape.write_trees(STORIES, "results/corpora/A.parquet")
    with pytest.raises(UdshapeError, match=message):
        planned(COUNT, [{"name": "A", **corpus}])


def test_a_misspelt_list_of_questions_is_not_taken_for_the_papers_study():
    assert asks_questions({"corpora": [], "Question": []})
    assert not asks_questions({"corpora": [], "models": [], "squad_file": "questions.json"})


@settings(max_examples=25)
@given(st.lists(st.integers(0, 150), min_size=2, max_size=30), st.integers(0, 29))
def test_a_new_file_changes_only_the_shard_that_it_falls_into(tmp_path_factory, sizes, place):
    files = [str(tmp_path_factory.getbasetemp() / f"{n:02}.txt") for n in range(len(sizes))]
    for file, size in zip(files, sizes, strict=True):
        Path(file).write_text("x" * size)
    new = files[place % len(files)]
    before, after = shards_of([f for f in files if f != new], 100), shards_of(files, 100)
    assert [file for shard in after.values() if not shard.part for file in shard.files] == files
    assert sum(after.get(name) != shard for name, shard in before.items()) <= 1


@pytest.fixture
def texts(udpipe_model):
    """Files of one name in two folders, an empty one, a long document and records."""
    rows = pd.read_csv(ROOT / "examples/texts.csv")
    for number, row in rows.iterrows():
        Path("texts", row.genre).mkdir(parents=True, exist_ok=True)
        Path("texts", row.genre, f"{number % 10}.txt").write_text(row.text)
    Path("texts/stories/empty.txt").touch()
    Path("texts/stories/long.txt").write_text("\n\n".join(rows.text))
    shutil.copy(ROOT / "examples/texts.csv", "rows.csv")
    parser = {"kind": "udpipe", "model": str(udpipe_model)}
    return [{"name": "T", "paths": ["texts", "rows.csv"], "parser": parser}]


def parsed_in_shards(plan, model):
    for name, shard in plan.shards("T").items():
        parse_shard(plan.entry("T"), shard, str(model), f"shards/{name}")
    return [f"shards/{name}" for name in plan.shards("T")]


@pytest.mark.parametrize("megabytes", [0.002, 100])
def test_any_shards_give_the_trees_of_the_command(texts, udpipe_model, megabytes):
    plan = planned(COUNT, texts, megabytes_per_shard=megabytes)
    shards = parsed_in_shards(plan, udpipe_model)
    assert len(shards) > 8 if megabytes < 1 else len(shards) == 1
    store_parsed(plan.entry("T"), texts[0]["paths"], shards, str(udpipe_model), "T.parquet")
    command("parse", "texts", "rows.csv", "--parser-model", udpipe_model, "-o", "theirs.parquet")
    for name in ("T", "theirs"):
        udshape.write_trees(f"{name}.parquet", f"{name}.conllu")
    assert Path("T.conllu").read_text() == Path("theirs.conllu").read_text()


def test_shards_of_other_texts_are_refused(texts, udpipe_model):
    plan = planned(COUNT, texts)
    shards = parsed_in_shards(plan, udpipe_model)
    Path("texts/stories/0.txt").write_text("The ferry sank.")
    with pytest.raises(UdshapeError, match="have changed"):
        store_parsed(plan.entry("T"), texts[0]["paths"], shards, str(udpipe_model), "T.parquet")


def test_a_language_chooses_the_model_and_other_text_is_refused(udpipe_model):
    corpus = {"name": "T", "paths": str(ROOT / "examples/texts.csv"), "language": "Swedish"}
    plan = planned(COUNT, [corpus])
    assert plan.inputs.parser_model("T") == ["resources/udpipe/swedish-talbanken" + ENDING]
    with pytest.raises(UdshapeError, match=r"seems to be in English.*`language: en`"):
        parsed_in_shards(plan, udpipe_model)
