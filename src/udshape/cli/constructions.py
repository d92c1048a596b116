from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from udshape.cli.comparing import Sampling
from udshape.cli.outputs import (
    FIGURE_ENDINGS,
    Format,
    check_output,
    print_csv,
    print_json,
    with_record,
)
from udshape.errors import UdshapeError
from udshape.progress import console
from udshape.trees import SYNTAX

if TYPE_CHECKING:
    from udshape.analysis.explaining.findings import Findings


def constructions(
    options: Sampling,
    printing: Format,
    reference: Annotated[str, typer.Argument(help="The corpus that ratios are taken against.")],
    other: Annotated[
        str | None, typer.Argument(help="The corpus to describe. With --by, there may be none.")
    ] = None,
    size: Annotated[int, typer.Option(min=2, max=3, help="The most words in a construction.")] = 3,
    tag: Annotated[
        list[str] | None, typer.Option(help="Only constructions with this tag. May be repeated.")
    ] = None,
    relation: Annotated[
        list[str] | None, typer.Option(help="Only those with this relation. May be repeated.")
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(
            help="Tell words apart by tag, lemma, or a feature such as Case. May be repeated."
        ),
    ] = None,
    subtypes: Annotated[bool, typer.Option("--subtypes", help="Tell obl:tmod from obl.")] = False,
    rare: Annotated[
        bool,
        typer.Option("--rare", help="List each case of what one side (almost) never uses instead."),
    ] = False,
    top: Annotated[int, typer.Option(min=1, help="Findings in the text and the figure.")] = 15,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Draw the top findings (.pdf, .svg, .png)."),
    ] = None,
) -> None:
    """The constructions that one corpus uses more or less often than another.

    With --by, each group is set against the rest, or against the group that --against names.
    """
    files = [reference] if other is None else [reference, other]
    if rare and (tag or relation):
        raise UdshapeError("--rare lists every label, so it takes no --tag or --relation")
    if rare and output:
        raise UdshapeError("--rare lists cases, so there is no figure for -o to draw")
    if output:
        check_output(output, FIGURE_ENDINGS, files, options.parser_model)
    from udshape.analysis.explaining.contrasts import contrasts

    if label:
        options.columns = (*SYNTAX, "lemma", "feats")
    corpora = options.for_comparing(files, metric="constructions")
    filters, panels = (tag or [], relation or []), {}

    def with_panel(findings: "Findings") -> "Findings":
        if output:
            panels[findings.names] = findings.top(top, *filters)
        return findings

    found = map(with_panel, contrasts(corpora, size=size, subtypes=subtypes, labels=label or ()))
    if printing.as_json:
        made_from = options.record(corpora, files)
        made_from["options"] |= {
            "size": size,
            "subtypes": subtypes,
            "label": label,
            "tag": tag,
            "relation": relation,
        }
        print_json(with_record(_rows(found, filters, rare=rare), made_from))
    elif printing.as_csv:
        _print_csv(_rows(found, filters, rare=rare), rare=rare)
    else:
        _print_text(found, filters, rare=rare, top=top)
    if output:
        from udshape.figures.forest_plot import forest_plot
        from udshape.figures.saving import saved_figure

        with saved_figure([output]) as figure:
            forest_plot(figure, panels)
        console.print(f"Wrote {output}")


Filters = tuple[list[str], list[str]]  # tags and relations


def _rows(found: Iterable["Findings"], filters: Filters, *, rare: bool) -> Iterator[dict[str, Any]]:
    from udshape.analysis.explaining.rare_uses import case_rows
    from udshape.analysis.samples.schemes import label_note

    for each in found:
        if note := label_note(each.sides.reference, each.sides.other):
            console.print(note)
        yield from case_rows(each) if rare else each.rows(each.ranked(*filters))


def _print_csv(rows: Iterable[dict[str, Any]], *, rare: bool) -> None:
    from udshape.analysis.explaining import findings, rare_uses
    from udshape.analysis.explaining.examples import cited

    if rare:
        print_csv(rows, rare_uses.COLUMNS)
    else:
        cells = (row | {"examples": " | ".join(map(cited, row["examples"]))} for row in rows)
        print_csv(cells, findings.COLUMNS)


def _print_text(found: Iterable["Findings"], filters: Filters, *, rare: bool, top: int) -> None:
    from udshape.analysis.comparing.conclusions import BLOCKS_NOTE
    from udshape.analysis.explaining.rare_uses import all_rare
    from udshape.figures.terminal.construction_text import print_findings, print_rare
    from udshape.figures.terminal.layout import paragraph, say

    has_blocks = False
    for each in found:
        has_blocks |= each.sides.unit == "block"
        if not rare:
            print_findings(each, each.ranked(*filters), top)
        elif uses := all_rare(each):
            print_rare(uses, cases=None)
        else:
            say(f"Neither {' nor '.join(each.names)} avoids anything that the other often uses.")
        say()
    if not rare and has_blocks:
        paragraph(BLOCKS_NOTE)
