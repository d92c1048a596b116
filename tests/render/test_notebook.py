"""How results show themselves."""

from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from helpers import RECIPES, STORIES
from pages import ARABIC, MARKUP
from reports import data_of, misparsed, sentence

import udshape
from udshape import UdshapeError

NOUNS = "pattern { N [upos=NOUN] }"


@pytest.fixture(scope="module")
def groups(tmp_path_factory):
    file = tmp_path_factory.mktemp("groups") / "all.conllu"
    texts = {"news": STORIES.read_text(), MARKUP * 2: RECIPES.read_text()}
    marked = (t.replace("# sent_id", f"# g = {g}\n# sent_id") for g, t in texts.items())
    file.write_text("".join(marked).replace("\tdog\t", f"\t{MARKUP}\t"))
    return udshape.read_trees(file).split("g")


RESULTS = {
    "compare": lambda g: udshape.compare(*g.values()),
    "explain": lambda g: udshape.explain(*g.values()),
    "constructions": lambda g: udshape.constructions(*g.values()),
    "matrix": udshape.matrix,
    "count": lambda g: udshape.count(g, NOUNS),
    "profile": udshape.profile,
    "matches": lambda g: udshape.matches(g["news"], NOUNS),
    "evaluate": lambda g: udshape.evaluate(g["news"], {"news": misparsed(g["news"])}),
    "atlas": lambda g: udshape.atlas(g["news"]),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_a_table_with_its_conclusion_in_short_lines(groups, name):
    result, tags, parser = RESULTS[name](groups), set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(page := result._repr_html_())
    assert {"p", "table"} <= tags and not tags & {"img", "script"}
    assert "news" in page.partition("<table")[0] and "news" in repr(result)
    assert max(map(len, str(result).split("\n"))) <= 160


@pytest.mark.parametrize("name", ["constructions", "matrix", "count", "profile"])
def test_a_figure_can_be_changed_and_saved(groups, name, tmp_path):
    figure = RESULTS[name](groups).figure()
    figure.axes[0].set_title("Mine")
    figure.savefig(tmp_path / "a.svg")
    assert "Mine" in (tmp_path / "a.svg").read_text()


def test_one_tree_draws_itself_in_the_direction_of_its_script(tmp_path):
    english = ["I", "saw", MARKUP, "\x01"]
    text = sentence("a", english, [2, 0, 2, 3]) + sentence("b", ARABIC, [2, 0, 5, 5, 2, 2])
    (tmp_path / "a.conllu").write_text(text)
    forest = udshape.read_trees(tmp_path / "a.conllu")
    assert forest._repr_svg_() is None
    for tree, words in enumerate([[*english[:3], "\ufffd"], ARABIC[::-1]]):
        drawn = ElementTree.fromstring(forest[tree]._repr_svg_()).findall(
            "{*}text[@font-size='15']"
        )
        assert [t.text for t in sorted(drawn, key=lambda t: float(t.get("x")))] == words


def test_a_report_needs_no_command_line_and_replaces_no_treebank(groups, tmp_path):
    data = data_of(udshape.write_report(groups, tmp_path / "r.html", requests=NOUNS, points=20))
    assert [corpus["name"] for corpus in data["corpora"]] == list(groups)
    assert [section["title"] for section in data["answers"]] == ["Request 1", "Profile", "Atlas"]
    assert str(tmp_path.parent) not in str(data) and "# g =" not in str(data)
    (kept := tmp_path / "a.conllu").write_text(STORIES.read_text())
    with pytest.raises(UdshapeError, match="not replaced"):
        udshape.write_report(groups, kept)
