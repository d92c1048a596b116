"""What a request means on files as treebanks really have them, and what a slip is told."""

import re
import shutil
import subprocess
import unicodedata

import pytest
from helpers import ROOT

import udshape
from udshape import UdshapeError
from udshape.queries.clauses import SENTENCE
from udshape.queries.graph import Graph
from udshape.queries.lacking import NotAnnotated
from udshape.queries.matching import Matcher, key_values
from udshape.queries.parsing import parse_request
from udshape.queries.parts import Part
from udshape.tasks.counting.tallies import Question
from udshape.trees import regexes
from udshape.trees.regexes import Budget, Regex

CASES = ROOT / "tests/data/user-cases"
COMMENTS = ["meta::genre", "citation-part", "doc.type", "speaker age", "global.Entity", "n (all)"]


def asked(forest, text, **options):
    """The number of matches, and the notes."""
    request, graph = parse_request(text, **options), Graph(forest)
    notes = " ".join(Question((request,), "words").check({"a": graph}))
    return sum(len(rows[SENTENCE]) for rows in Matcher(request, Part.of(graph)).batches()), notes


def case(name):
    return udshape.read_trees(CASES / name)


def of_words(tmp_path, forms):
    file = tmp_path / "words.conllu"
    file.write_text("".join(f"1\t{form}\t_\tX\t_\t_\t0\troot\t_\t_\n\n" for form in forms))
    return udshape.read_trees(file)


@pytest.fixture
def commented(tmp_path):
    marks = ["# newdoc id = d1\n# newpar\n", "", "# newpar id = p2\n", "# newdoc\n", ""]
    sentences = [
        f"{mark}# sent_id = s{n}\n"
        + "".join(f"# {name} = {'ab'[n % 2]}\n" for name in COMMENTS)
        + "1\tgo\tgo\tVERB\t_\tMood=Imp\t0\troot\t_\tA.b=c,d\n\n"
        for n, mark in enumerate(marks)
    ]
    (tmp_path / "a.conllu").write_text("".join(sentences))
    return udshape.read_trees(tmp_path / "a.conllu")


@pytest.mark.parametrize(
    ("name", "clauses", "count", "note"),
    [
        ("several_values", "X [PronType=Rel]", 3, "Int,Rel"),
        ("several_values", "X [PronType=Int]", 2, "Int,Rel"),
        ("several_values", "X [PronType<>Rel]", 1, "Int,Rel"),
        ("several_values", "X [PronType=/Rel/]", 1, ""),
        ("several_values", 'X [PronType="Int,Rel"]', 2, ""),
        ("agreement_values", "N -[det]-> D; N.Gender <> D.Gender", 1, "Masc,Neut"),
        ("agreement_values", "N -[det]-> D; N.Gender = D.Gender", 3, "Masc,Neut"),
        ("equivalent_letters", 'X [lemma="λ\u1f79γος"]', 3, ""),
        ("equivalent_letters", "X [form=/λο\u0301.*/]", 3, ""),
        ("vowel_signs", "X [lemma=जाना]", 1, ""),
        ("vowel_signs", r"X [form=/[\p{L}\p{M}]+/]", 8, ""),
        ("anchor_form", 'X [form<>"We"]', 6, ""),
        ("anchor_form", 'X [form=re".*"]', 7, ""),
        ("anchor_form", 'X [form="__0__"]', 3, ""),
        ("anchor_form", "X [!Case]", 10, "anchor"),
        ("label_among_subtypes", "V -[1=comp:obj]-> D", 2, ""),
        ("label_among_subtypes", "V -[1<>root|comp:obj]-> D", 4, ""),
        ("label_among_subtypes", "V -[subj|comp]-> D", 3, "Nothing has the relation comp"),
        ("fallback_key", "X [ExtPos/upos=ADP]", 4, ""),
        ("fallback_key", "X []; X.Mood/ExtPos/upos = NOUN | PROPN", 1, "feature Mood"),
        ("global_in_pattern", "X [upos=VERB]; global.is_not_projective", 2, ""),
        ("global_in_pattern", "X [upos=VERB] } without { !global.is_projective", 2, ""),
        ("surface_tokens", "X [form=/du|au/]", 1, "3 multiword tokens"),
        ("surface_tokens", 'X [textform="du"]', 3, ""),
        ("token_typo", "X [upos=VERB, !Typo]", 3, ""),
        ("misc_or_feats", "X [__MISC__Typo]", 2, ""),
    ],
)
def test_counts_and_notes(name, clauses, count, note):
    found, notes = asked(case(name), f"pattern {{ {clauses} }}")
    assert found == count
    assert note in notes if note else not notes


def test_equivalent_spellings_are_one_key():
    table = udshape.count(CASES / "equivalent_letters", "pattern { X [upos=NOUN] }", key="X.lemma")
    assert list(table["count"]) == [3]


@pytest.mark.skipif(not shutil.which("perl"), reason="needs Perl")
def test_regular_expressions_match_as_in_perl():
    words = [
        "kır",
        "Kır",
        "KIR",
        "kir",
        "Kir",
        "KİR",
        "kar",
        "straße",
        "STRASSE",
        "ΟΔΟΣ",
        "οδος",
        "जाता",
        "می\u200cرود",
        "ı",
        "İ",
        "I",
        "i",
        "3",
    ]
    sources = [
        r"kır",
        r"kir",
        r"KIR",
        r"KİR",
        r"k[ı]r",
        r"k[a-z]r",
        r"k[^i]r",
        r"k[^ı]r",
        r"k[aı]r",
        r"[À-ž]",
        r"k.r",
        r"(?<in>k)ir",
        r"straße",
        r"οδος",
        r"\w+",
        r"\p{L}+",
        r"[[:alpha:]]+",
        r"\p{Latin}+",
        r"k(?-i:i)r",
        r"k(?i)ir",
        r"ı+|i{1,2}",
    ]
    assert all(unicodedata.is_normalized("NFC", word) for word in words)
    script = r'for $p (split " ", shift) { for $w (@ARGV) { print $w =~ /^(?:$p)$/FLAG ? 1 : 0 } }'
    for flag in ("", "i"):
        command = ["perl", "-CA", "-e", script.replace("FLAG", f"u{flag}"), " ".join(sources)]
        answers = iter(subprocess.check_output([*command, *words], text=True))
        for source in sources:
            expected = {word for word in words if next(answers) == "1"}
            found = Regex(source, Budget(), ignore_case=bool(flag)).matching(words)
            assert found == expected, (source, flag)


@pytest.mark.parametrize("forms", [["a" * 60 + "!"], [f"{'a' * 20}{n}" for n in range(2000)]])
def test_one_endless_match_or_many_slow_ones_are_refused(monkeypatch, tmp_path, forms):
    monkeypatch.setattr(regexes, "_SECONDS", 0.05)
    with pytest.raises(UdshapeError, match="time limit"):
        asked(of_words(tmp_path, forms), "pattern { X [form=/(a|aa)+/] }")


def test_repeats_that_would_fill_the_memory_are_refused():
    with pytest.raises(UdshapeError, match="repeats"):
        parse_request("pattern { X [form=/((a{999}){999}){999}/] }")
    parse_request(f"pattern {{ X [form=/{'a{9}' * 20}/] }}")


@pytest.mark.parametrize(
    "rest",
    [
        "pattern { X [!Tense] }",
        "pattern { X [!Style, !Number[psor], !xpos] }",
        "without { X [Voice=Pass] }",
        "without { X.Cxn = Interrogative }",
        "global { !speaker }",
    ],
)
def test_a_feature_that_is_only_ruled_out_may_be_lacking(rest):
    count, notes = asked(case("anchor_form"), f"pattern {{ X [upos=VERB] }} {rest}")
    assert count == 3 and "changes nothing" in notes


@pytest.mark.parametrize(
    ("rest", "said"),
    [
        ("pattern { X [!Tnese] }", "did you mean Tense"),
        ("pattern { X [!tense] }", "did you mean Tense"),
        ("without { X [Voise=Pass] }", "did you mean Voice"),
        ("without { X [lema=be] }", "did you mean lemma"),
        ("pattern { X [Style] }", "(?i)unknown feature"),
        ("global { is_projectiv }", "did you mean is_projective"),
    ],
)
def test_a_misspelt_feature_is_still_a_mistake(rest, said):
    with pytest.raises(UdshapeError, match=said):
        asked(case("anchor_form"), f"pattern {{ X [upos=VERB] }} {rest}")


@pytest.mark.parametrize("rest", ["without { X [!Tense] }", "without { X [lemma=be] }"])
def test_a_filter_that_needs_a_blank_column_is_refused(tmp_path, rest):
    with pytest.raises(NotAnnotated):
        asked(of_words(tmp_path, ["is"]), f"pattern {{ X [upos] }} {rest}")


@pytest.mark.parametrize("name", COMMENTS)
def test_any_comment_is_a_key_and_can_be_tested(commented, name):
    graph = Graph(commented)
    for written in [f'"{name}"'] + ([] if "(" in name else [name]):
        assert asked(commented, f'global {{ {written} = "a"; is_tree }}')[0] == 3
        for key in (written, f"global.{written}", f"meta.{written}"):
            request = parse_request("pattern { X [upos] }", key=key)
            assert not Question((request,), "words").check({"a": graph})
            values = key_values(request.keys, part := Part.of(graph), {SENTENCE: part.anchors})
            assert values.to_list() == list("ababa")


@pytest.mark.parametrize(
    ("template", "slip"),
    [
        *(("global { @ }", slip) for slip in ("genre", "speakerage", "doctype", "n_all")),
        *(("pattern { global.@ = a }", slip) for slip in ("genre", "speakerage", "citationpart")),
        ("pattern { X [@] }", "Ab"),
        ("pattern { X []; X.@ }", "Ab"),
        ('pattern { X ["A.b"=@] }', '"C,D"'),
        ("pattern { X [form=@] }", 're"(go|a/b)"'),
    ],
)
def test_a_suggestion_can_be_pasted_in(commented, template, slip):
    with pytest.raises(UdshapeError) as error:
        asked(commented, template.replace("@", slip))
    meant = re.search(r"(?:did you mean|Write) (.*?)\?? \(column", str(error.value))[1]
    assert asked(commented, template.replace("@", meant))[0] >= 3


def test_a_mark_holds_only_for_its_own_sentence(commented):
    counts = {"newpar": 2, "!newpar": 3, "newdoc": 2, "newdoc id": 2, 'newdoc = "d1"': 3}
    for forest in (commented, commented.with_columns(comment_lines=commented.words[:0])):
        assert {text: asked(forest, f"global {{ {text} }}")[0] for text in counts} == counts
    assert asked(commented[1:], "global { newdoc }")[0] == 1


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("pattern { X [lemma=lex.noun] }", {}, "lexicons"),
        ("pattern { X []; X.lemma = verbs.lemma }", {}, "lexicons"),
        ("pattern { X -[obj.p]-> Y }", {}, '"obj.p"'),
        ("pattern { X -[1=mod.rel]-> Y }", {}, '"mod.rel"'),
        ("pattern { X [lemma=“be”] }", {}, "curly"),
        ('pattern { X [lemma="be”] }', {}, "curly"),
        ('pattern { X [lemma="be”|“go"] }', {}, "curly"),
        ("pattern { X [lemma=re“b.”] }", {}, "curly"),
        ("global { text = „a b“ }", {}, "curly"),
        ("‘pattern { X [] }’", {}, "curly"),
        ("pattern { X [] }", {"whether": "X.lemma = ‘be’"}, "curly"),
        ("pattern { X [] }", {"whether": "X has det"}, "has is no clause"),
        ("pattern { X [] }", {"key": "a=X [] PRON"}, "PRON is no clause"),
        ("pattern { X [] }", {"key": "“X.lemma”"}, "curly"),
        ("pattern { X [] }", {"key": "Y.lemma"}, "Unknown node Y"),
        ("pattern { X –> Y }", {}, "long dash"),
        ("objects.req", {}, "no file objects.req"),
        ("my requests/objects", {}, "no file"),
        ("X -> Y", {}, "looks like this"),
    ],
)
def test_a_slip_is_named(text, options, said):
    with pytest.raises(UdshapeError, match=said):
        asked(case("anchor_form"), text, **options)


@pytest.mark.parametrize(("mark", "what"), [("newdoc", "documents"), ("newpar", "paragraphs")])
def test_a_mark_that_the_corpus_lacks_is_not_called_unknown(tmp_path, mark, what):
    with pytest.raises(UdshapeError, match=f"corpus marks no {what}"):
        asked(of_words(tmp_path, "ab"), f"global {{ {mark} }}")
