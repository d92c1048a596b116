// Scores, requests, the profile and the atlas. questions.py has worded every cell.
import { data, sentences } from "report/data.js";
import { html, link, method, note } from "report/dom.js";
import { sentenceText } from "report/sentence-text.js";
import { get, update } from "report/state.js";
import { table } from "report/table.js";
import { treeCards } from "report/tree-card.js";
import { writingOf } from "report/writing.js";

const LONGEST_UNBROKEN = 30;
const FIGURE = /^$|^[<+-]? ?\d[\d,.]*( to | \(|$)/;

/** Adds each section after `last`, and gives their ids and names. */
export function showQuestions(last) {
  const made = data.sections.map(({ title, code, answer, notes, tables, ...rest }, number) => {
    const id = `section-${number}`;
    const filled = tables.filter(({ cells }) => cells.length);
    return html(
      "section",
      { id, class: "question", "aria-label": title, tabindex: -1 },
      html("h2", {}, title),
      code && html("p", {}, html("code", {}, code)),
      answer.map((text) => html("p", { class: "answer" }, text)),
      method(rest.method),
      notes.map(note),
      filled.map((each, place) => tableOf(each, `${id}-${place}`)),
    );
  });
  last.after(...made);
  return made.map((section) => [section.id, section.getAttribute("aria-label")]);
}

function tableOf({ title, headings, cells, records, matches }, id) {
  const rows = [...cells.keys()];
  const columns = headings.map((heading, place) => {
    const cell = (row) => html("bdi", {}, cells[row][place]);
    if (matches || !cells.every((row) => FIGURE.test(row[place]))) {
      const kind = cells.some((row) => row[place].length > LONGEST_UNBROKEN) ? "text" : "name";
      return { title: heading, class: kind, value: (row) => cells[row][place], cell };
    }
    const value = (row) => Number.parseFloat(cells[row][place].replace(/[<,]/g, "") || "0");
    return { title: heading, value, cell };
  });
  const spec = { id, title, rows: () => rows, record: (row) => records[row] };
  if (!matches) return table({ ...spec, columns: () => columns });

  const sentenceOf = (row) => sentences[matches[row].sentence];
  const marked = (row) => matches[row].words.map((n) => writingOf(sentenceOf(row)).placeOf[n - 1]);
  const isOpen = (row) => get("match") === `${id}-${row}`;
  const cell = (row) => {
    const toggle = () => {
      update({ match: isOpen(row) ? null : `${id}-${row}` });
      document.querySelector(`#${id} .opened`)?.scrollIntoView({ block: "nearest" });
    };
    const attributes = { "aria-expanded": isOpen(row), "data-key": `${id}-${row}` };
    return link(sentenceText(sentenceOf(row), marked(row)), toggle, attributes);
  };
  const concordance = { title: "sentence", class: "text", value: (r) => records[r].match, cell };
  const marks = (row) => ({ words: marked(row).filter((place) => place >= 0), arcs: [] });
  return table({
    ...spec,
    keys: ["match"],
    firstRows: 6,
    columns: () => [concordance, { ...columns[0], class: "text minor" }],
    isOpen,
    opened: (row) =>
      html(
        "div",
        {},
        treeCards(sentenceOf(row), null, () => marks(row)),
      ),
  });
}
