"""Users' text stays text, in the page and in all that it saves."""

import re

from pages import (
    FAULTY_PICTURES,
    FORMULA,
    MARKUP,
    TEX,
    pixel_of,
    saved,
    saved_rows,
    saved_texts,
)
from playwright.sync_api import expect

import udshape


def test_markup_stays_text_in_the_page_and_in_every_export(browse, marked_up, tmp_path):
    page = browse(marked_up)
    page.locator("#constructions td button").first.click()
    page.locator("#results li button").first.click()
    page.locator("#request-1 .lines button").first.click()
    expect(page.locator("#request-1 > p > code").first).to_contain_text("</script><img src=x")
    expect(page.locator("#request-1 .opened mark")).to_have_text(MARKUP)
    expect(page.locator("#request-1 td:first-child")).to_have_text([MARKUP, FORMULA, TEX])
    assert page.evaluate(FAULTY_PICTURES) == []
    assert "&lt;/script&gt;" in saved(page, "#request-1 .picture", "SVG")
    page.hover("#map", position=pixel_of(page, f"{MARKUP}0"))
    words = [FORMULA, MARKUP, TEX]
    expect(
        page.locator("img:not(.picture *), i, #read b, #drawer b, body > script:nth-of-type(4)")
    ).to_have_count(0)
    expect(page.locator("#read td bdi")).to_have_text([MARKUP, FORMULA, TEX])
    expect(page.locator("#skipped")).to_contain_text("'<i>&.conllu, line 1")
    expect(page.locator("#drawer dl")).to_contain_text(f"<b>note{MARKUP}")
    assert page.title() == f"Syntax of {MARKUP}, {FORMULA} and {TEX}"

    parts = ["#read", "#skipped", "#pairs", "#measures", "#pair", "#constructions", "#results"]
    for part in [*parts, "#ranking > :first-child", "#request-1", "#request-1-matches", "#profile"]:
        for row in saved_rows(page, part):
            assert not [cell for cell in row.values() if re.match(r"[=+@]|-\D", cell)]
    assert [row["corpus"] for row in saved_rows(page, "#read")] == [MARKUP, f"'{FORMULA}", TEX]
    assert set(saved_texts(page, "#drawer")) >= {*words, f"\ufffd{MARKUP}0"}
    assert set(saved_texts(page, "#sentences")) == {MARKUP, FORMULA, TEX}
    assert {FORMULA, TEX} <= set(saved_texts(page, "#matrix"))
    assert f"more in {MARKUP}" in saved_texts(page, "#constructions")

    (tmp_path / "tree.conllu").write_text(saved(page, "#drawer", "CoNLL-U"))
    tree = udshape.read_trees(tmp_path / "tree.conllu")
    assert (tree.to_lists(), tree.words[0].split("\t")[:3]) == ([[2, 0, 2, 1]], words)
    assert (tree.ids[0], tree.comments["<b>note"][0]) == (f"{MARKUP}0", MARKUP)

    tex = saved(page, "#drawer", "TikZ")
    escaped = r"\textbackslash{}input\{x\}\%\$\#\_\textasciicircum{}\textasciicircum{}5c"
    escaped += r"\textasciitilde{}\symbol{38}\textbackslash{}\symbol{38}[\textbar{}"
    assert escaped in tex
    assert tex.count(r"\&") == 2 * 3
    assert re.findall(r"\\depedge\[.*?\]\{(\d)\}\{(\d)\}", tex) == [
        ("2", "1"),
        ("2", "3"),
        ("1", "4"),
    ]
