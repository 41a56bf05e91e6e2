"""What the lesson shows under its screen."""

from dataclasses import replace

from simcore.graphs.layout import picture_size
from simcore.render.graph import graph_svg
from simcore.render.html import PARTS
from simcore.teaching import graph_screen, markup, verdicts
from simcore.teaching.page import Page
from simcore.teaching.tabs import numbers
from simcore.teaching.wording import listed


def each_row(page: Page) -> None:
    """For a published file. The dashboard has the editor and its cards in this place."""
    study = page.study
    picture, words = page.columns(1, 1)
    with words:
        term = page.choice("term", "Explain the row for", {term: term for term in page.screen.panels})
        row = next(row for row in study.rows if row.term == term)
        sets = [listed(names) for names in row.minimal_sets if names]
        page.html(graph_screen.verdict(row, study))
        page.html(markup.table({name: [value] for name, value in verdicts.figures(row, study).items()}, ""))
        page.html(PARTS.paragraph(f"{verdicts.remedy(row, study)} {'; '.join(sets[:6])}"))
        page.html(PARTS.paragraph(verdicts.decline(row, study)))
    with picture:
        size = picture_size(study.diagram, 300)
        page.live(graph_svg(study.diagram, "The causal graph.", *verdicts.lit(term, study), size), "row")
        page.caption("Square: adjusted. Dashed: hidden. Blue arrows: the row's effect. Orange: a biasing path.")
    for note in verdicts.reading_notes(study.diagram):
        page.html(PARTS.paragraph(note))


def all_numbers(page: Page) -> None:
    numbers(page)
    for note in page.compute(verdicts.method_notes, replace(page.study, seed=0)):
        page.html(PARTS.paragraph(note))
