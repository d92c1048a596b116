"""`udshape parse`, and --parser on the other commands."""

import csv
import gzip
import io
import json
import os
import sys
import threading
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from helpers import RECIPES, STORIES, conllu, contents
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import udshape
from udshape.corpora.options import Options
from udshape.corpora.reading import Inputs
from udshape.sources import parsed, parser_pool
from udshape.sources.parsers import Parse, Sentence, Token, words_of
from udshape.sources.passages import LONGEST_PIECE, pieces

RECORDS = [
    {"id": "a 1", "model": "x", "text": 'The dog, "Rex", slept.\n\nStir well.'},
    {"id": "b", "model": "y; z", "text": "The café opened."},
]
RECORD_TEXTS = ['Thedog,"Rex",slept.Stirwell.', "Thecaféopened."]


@pytest.fixture
def parse(cli, udpipe_model):
    """Parse into out.conllu. Returns the trees or the error, and the notices."""

    def call(*arguments):
        code, _, notices = cli(
            "parse", *arguments, "--parser-model", udpipe_model, "-o", "out.conllu", "--overwrite"
        )
        if code:
            return code, notices
        assert validator().validate_files(["out.conllu"]).passed()
        return udshape.read_trees("out.conllu"), notices

    return call


@cache
def validator():
    """At UD's level 2, "UD format", which includes level 1."""
    from udtools import Validator

    return Validator(lang="en", level=2, output=sys.__stderr__)


def letters(forest):
    """The text of each document without its spaces, which is the same for any tokenizer."""
    return ["".join(part.words).replace("\t", "") for part in forest.split("newdoc").values()]


def write(name, text):
    Path(name).write_bytes(text.encode())
    return name


def as_table(**dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, RECORDS[0], **dialect)
    writer.writeheader()
    writer.writerows(RECORDS)
    return text.getvalue()


JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.jsonl", JSON_LINES),
        ("r.txt", "\ufeff\n" + JSON_LINES.replace("\n", "\r\n\r\n")),
        ("r.json", json.dumps(RECORDS, indent=2)),
        ("r.csv", as_table()),
        ("r.csv", "\ufeffAnswers;;\r\n;;\r\n" + as_table(delimiter=";") + ";;\r\n"),
        ("r.csv", as_table(quoting=csv.QUOTE_ALL).replace('"text"', " Text ")),
        ("r.tsv", as_table(delimiter="\t")),
        ("r.parquet", None),
    ],
)
def test_each_record_is_a_document_with_its_fields(parse, name, text):
    write(name, text) if text else pd.DataFrame(RECORDS).to_parquet(name)
    forest, _ = parse(name)
    assert letters(forest) == RECORD_TEXTS
    assert list(forest.split("newdoc")) == ["r-a_1", "r-b"]
    assert {model: letters(part) for model, part in forest.split("model").items()} == {
        "x": RECORD_TEXTS[:1],
        "y; z": RECORD_TEXTS[1:],
    }


def test_texts_in_a_table_keep_their_quotes_and_commas(parse):
    forest, _ = parse(
        write("a.tsv", 'id\ttext\n1\t"Stop," he said.\n'), write("b.csv", "text\nNo, stir.\nNA\n")
    )
    assert letters(forest) == ['"Stop,"hesaid.', "No,stir.", "NA"]


def test_no_field_passes_for_a_comment_of_conllu(parse):
    fields = {"id": 1, "text": "a\n1\tb", "sent_id": "x y", "newdoc": "z", "a=b": {"c": [1, 2]}}
    lines = [fields | {"answer": answer} for answer in ("Stir.", None, "Stir well.")]
    name = write("r.jsonl", "\n".join(map(json.dumps, lines)))
    forest, notices = parse(name, "--field", "answer")
    assert list(forest.split("newdoc")) == ["r-1", "r-1_2"]
    comments = {key: values[0] for key, values in forest.comments.items()}
    assert comments.pop("parser").startswith("udpipe model=")
    assert comments == {
        "file": "r.jsonl",
        "id": "1",
        "source_text": "a 1 b",
        "source_sent_id": "x y",
        "source_newdoc": "z",
        "a_b.c": "[1, 2]",
        "text": "Stir.",
    }
    assert "left out 1 document without prose" in notices


def test_markdown_is_cleaned_as_generated_answers_are(parse):
    answer = (
        "<think>So, salt.</think>\n# Steps\n\n- Stir **well**.\n\n```\nx = 1\n```\n\nThen add the"
    )
    forest, notices = parse(write("a.md", answer))
    assert letters(forest) == ["Stirwell.Thenaddthe"]
    assert "left out 1 heading, 1 code block and 1 reasoning block" in notices
    write("a.jsonl", json.dumps({"text": answer, "finish_reason": "length"}))
    forest, notices = parse("a.jsonl", "--markdown")
    assert letters(forest) == ["Stirwell."]
    assert "1 sentence that a token limit cut off" in notices
    assert letters(parse("a.jsonl")[0]) == ["Stirwell."]
    assert "**well**" in letters(parse("a.jsonl", "--no-markdown")[0])[0]


def test_one_sentence_a_line(parse):
    lines = ["the dog slept", "stir well. add salt", "the cat ran", "we ate"]
    write("a.txt", "\n".join(lines))
    assert list(parse("a.txt")[0].comments["text"]) == lines
    forest, notices = parse(write("a.txt", f"we ate\n{'so ' * 1001}\n{'x' * 50_001}"), "--lines")
    assert len(forest) == 1
    assert "a.txt, line 2: over the limit of 1,000 words" in notices
    assert "a.txt, line 3: over the limit of 50,000 characters" in notices
    assert "line 2" in parse("a.txt", "--lines", "--strict")[0]


def test_a_treebank_keeps_its_words_whatever_its_name(parse):
    gold = udshape.read_trees(STORIES)
    forest, _ = parse(write("a.txt", STORIES.read_text()))
    assert (list(forest.words), list(forest.ids)) == (list(gold.words), list(gold.ids))
    assert forest.to_lists() != gold.to_lists()
    forest, _ = parse("a.txt", STORIES)
    assert len(set(forest.ids)) == 120
    assert {name: len(part) for name, part in forest.split("file").items()} == {
        "a.txt": 60,
        "stories.conllu": 60,
    }


def test_words_that_have_no_tree_yet_are_parsed(parse):
    rows = [("1-2", "don't"), ("1", "do"), ("2", "n't"), ("2.1", "you"), ("3", "stir")]
    text = "".join("\t".join([*row, *"_" * 8]) + "\n" for row in rows)
    forest, _ = parse(write("a.conllu", f"# text = don't stir\n{text}\n{conllu([2, 1])}"))
    assert list(forest.words) == ["do\tn't\tstir", "w1\tw2"]
    assert list(forest.comments["text"]) == ["don't stir", "w1 w2"]


def test_each_file_of_a_folder_is_a_document(parse):
    Path("texts").mkdir()
    write("texts/a.txt", "Stir well.")
    write("texts/a.md", "*Add* salt.")
    write("texts/b.png", "\0")
    for _ in range(2):  # the second time, the output exists and is checked against the inputs
        forest, notices = parse("texts")
    assert letters(forest) == ["Addsalt.", "Stirwell."]
    assert "passed over b.png" in notices


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.txt", '{"prompt": "a", "answer": "b"}', [], "fields are 'prompt' and 'answer'"),
        ("a.csv", "prompt;answer\na;b", ["--field", "anser"], "fields are 'prompt' and 'answer'"),
        ("a.txt", JSON_LINES + '{"text": "cut', [], "line 3: not JSON"),
        ("a.json", " \n", [], "has no sentences"),
        pytest.param("a.json", '[{"text": ' + "[" * 100_000, [], "nested too deeply", id="deep"),
        ("a.json", "[1, 2]", [], "holds no texts"),
        ("a.jsonl", '{"text": [1, 2]}', [], "holds no text"),
        ("a.csv", "id,text\n1,Fine.\n2,No, stir.", [], "line 3: 3 cells under 2 headings"),
        ("a.csv", 'id,text\n1,"Open.\n2,Stir.', [], "line 2: a quote is amiss"),
        ("a.csv", "text,text\na,b", [], "two columns are named 'text'"),
        ("a.txt", "Stir well.", ["--field", "answer"], "--field needs records"),
        ("a.txt", " \n", [], "has no sentences"),
        ("a.txt", "S\0t\0i\0r\0", [], "Name its encoding"),
        ("a.pdf", "%PDF-1.4", [], "not plain text"),
        ("a.conllu", conllu([0]).replace("w1", "_"), [], "no words"),
    ],
)
def test_bad_input_is_named_and_leaves_no_file(parse, name, text, options, message):
    assert message in parse(write(name, text), *options)[0]
    assert list(Path().iterdir()) == [Path(name)]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.dictionaries(st.text(max_size=4), st.text(max_size=9)), max_size=2), st.text())
def test_any_records_give_valid_conllu(parse, others, text):
    text += " Cafe\u0301 \ufffd\x85\u2028 # 1\t2."
    records = [fields | {"id": text, "text": text} for fields in [*others, {}]]
    forest, _ = parse(write("a.json", json.dumps(records)))
    assert len(forest.split("newdoc")) == len(records)


@given(st.lists(st.sampled_from(["Words end. ", "Mr. X ", "。", "x" * 700, "so " * 500])))
def test_pieces_are_bounded_and_lose_nothing(parts):
    paragraph = "".join(parts * 9).strip()
    found = list(pieces(paragraph))
    assert max(map(len, found)) <= LONGEST_PIECE
    assert "".join(found).replace(" ", "") == paragraph.replace(" ", "")


def test_a_long_paragraph_is_cut_between_sentences():
    found = list(pieces("Mr. Smith watered the garden. " * 2000))
    assert len(found) > 5
    assert all(piece.startswith("Mr. ") and piece.endswith("garden.") for piece in found)


def test_all_cores_write_what_one_does(parse, cli, udpipe_model, monkeypatch):
    monkeypatch.setattr(parser_pool, "_BATCH_CHARACTERS", 50)
    parse(STORIES, "--cores", 1)
    monkeypatch.setattr(parser_pool, "load_parser", None)  # only the workers can parse now
    cli("parse", STORIES, "--cores", 2, "--parser-model", udpipe_model, "-o", "two.conllu.gz")
    assert gzip.decompress(Path("two.conllu.gz").read_bytes()) == Path("out.conllu").read_bytes()


def test_multiword_tokens_and_spaces_are_written_across_the_pieces_of_a_stream(cli, monkeypatch):
    class Spanish:
        def sentences(self, *_, **__):
            tokens = [
                Token("¡", ("¡",), False),
                Token("Dame", ("Da", "me"), False),
                Token("!", ("!",), False),
            ]
            return [Sentence(tokens)] * 2

        def parse(self, tokens):
            tags, relations = ["PUNCT", "VERB", "PRON", "PUNCT"], ["punct", "root", "obj", "punct"]
            return Parse(
                words_of(tokens),
                [2, 0, 2, 2],
                tags,
                relations,
                ["¡", "dar", "yo", "!"],
                (),
                ["", "Mood=Imp", "", ""],
            )

    monkeypatch.setattr(parser_pool, "load_parser", lambda *_: Spanish())
    monkeypatch.setattr(parsed, "_SENTENCES_AT_A_TIME", 1)
    model = ["--parser-model", write("m.udpipe", "")]
    record = "# parser = udpipe model=m.udpipe sha256=e3b0c44298fc\n"  # the hash of no bytes
    notices = cli("parse", write("a.txt", "¡Dame!¡Dame!"), *model, "-o", "a.conllu")[2]
    rows = [
        "1 ¡ ¡ PUNCT _ _ 2 punct _ SpaceAfter=No",
        "2-3 Dame _ _ _ _ _ _ _ SpaceAfter=No",
        "2 Da dar VERB _ Mood=Imp 0 root _ _",
        "3 me yo PRON _ _ 2 obj _ _",
        "4 ! ! PUNCT _ _ 2 punct _ _",
    ]
    body = "# text = ¡Dame!\n" + "\n".join(rows).replace(" ", "\t") + "\n\n"
    assert Path("a.conllu").read_text(encoding="utf-8") == (
        f"# newdoc id = a\n# file = a.txt\n{record}# sent_id = a-1\n{body}"
        f"{record}# sent_id = a-2\n{body}"
    )
    assert "2 sentences in 1 document" in notices


def test_the_parser_option_gives_the_trees_that_parse_keeps(parse, udpipe_model):
    kept = contents(parse(write("r.txt", JSON_LINES))[0])
    [forest] = Inputs("r.txt", Options(parser_model=udpipe_model)).forests.values()
    direct = contents(forest)
    for key in ("heads", "ids", "words", "tags", "relations", "documents", "# model"):
        assert direct[key] == kept[key]
    assert (direct["paths"][-1], direct["lines"][-1]) == ("r.txt", 2)


@pytest.mark.parametrize("path", ["a.txt", "-", "pipe"])
def test_the_parser_option_leaves_a_treebank_alone_and_says_so(cli, path, monkeypatch):
    write("a.txt", STORIES.read_text())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(STORIES.read_bytes())))
    if path == "pipe":
        os.mkfifo(path)
        threading.Thread(target=write, args=[path, STORIES.read_text()], daemon=True).start()
    options = ["--parser-model", "absent.udpipe", "--exact", "-k", 1, "--json"]
    _, out, notices = cli("neighbors", STORIES, path, *options)
    assert {(row["ted"], row["path"]) for row in json.loads(out)} == {(0, path)}
    assert f"{path} holds trees, so the parser is not used" in notices


def test_three_commands_lead_from_answers_to_constructions(cli, udpipe_model):
    for name, source in {"a": STORIES, "b": RECIPES}.items():
        texts = [words.replace("\t", " ") for words in udshape.read_trees(source).words]
        answers = [{"answer": "\n".join(f"- {t}" for t in texts[i::20])} for i in range(20)]
        write(f"{name}.jsonl", "\n".join(map(json.dumps, answers)))
        options = ["--field", "answer", "--markdown", "--parser-model", udpipe_model]
        assert cli("parse", f"{name}.jsonl", *options, "-o", f"{name}.conllu")[0] == 0
    out = cli("constructions", "a.conllu", "b.conllu")[1]
    assert "from 20 and 20 documents" in out
    assert "<nsubj VERB" in out  # recipes are imperative


@pytest.mark.parametrize(
    ("record", "field", "texts"),
    [
        (
            {
                "conversations": [
                    {"from": "human", "value": "Why?"},
                    {"from": "gpt", "value": "Stir."},
                ]
            },
            None,
            ["Stir."],
        ),
        (
            {
                "content": [
                    {"type": "thinking", "text": "Hm."},
                    {"type": "text", "text": "Stir. Add"},
                ],
                "stop_reason": "max_tokens",
            },
            "content",
            ["Stir."],
        ),
        (
            {"choices": [{"text": "Stir. Add", "finish_reason": "length"}, {"text": "Mix"}]},
            "choices",
            ["Stir.Mix"],
        ),
        ({"a": ["Stir.", "Mix."]}, "a", ["Stir.", "Mix."]),
        ({"text": "Stir.<\uff5cend\u2581of\u2581sentence\uff5c></s>"}, None, ["Stir."]),
        ({"text": "[THINK]Hm.[/THINK]Sti\u00adr\u200b.\n\u25e6 Mix"}, None, ["Stir.Mix"]),
        ({"text": "    Stir the soup well.\n\n**Mix** it."}, None, ["Stirthesoupwell.Mixit."]),
    ],
)
def test_answers_as_they_are_saved(parse, record, field, texts):
    assert (
        letters(
            parse(write("a.jsonl", json.dumps(record)), *(["--field", field] if field else []))[0]
        )
        == texts
    )


def test_reasoning_that_the_template_opened_and_the_limit_cut_off_is_no_answer(parse):
    records = [
        {"text": "Hm. They want soup. So", "finish_reason": "length"},
        {"text": "Hm.</think>Stir."},
    ]
    assert letters(parse(write("a.json", json.dumps(records)))[0]) == ["Stir."]


def test_folders_of_folders_give_groups(parse):
    for year in ("2031", "2032"):
        Path("texts", year).mkdir(parents=True)
        write(f"texts/{year}/a.txt", f"Stir {year}.")
    assert list(parse("texts")[0].split("folder")) == ["2031", "2032"]
