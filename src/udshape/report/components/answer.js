// A task's result: its conclusion, figure, tables, sentences and method. answers.py gives the data.
import { concordanceView } from "components/concordance.js";
import { searchField } from "components/controls.js";
import {
  aside,
  button,
  fill,
  folded,
  glossary,
  heading,
  html,
  isolated,
  notes,
  notice,
  prose,
  withMatches,
} from "components/dom.js";
import { picture } from "components/picture.js";
import { get } from "components/state.js";
import { figures, opener, table } from "components/table.js";
import { counted, whole } from "components/wording.js";

const [FIRST_ROWS, MOST_SHOWN_WHOLE, FEWEST_TO_FILTER] = [12, 16, 25];

/**
 * `id` is part of each key that the view keeps in the address. The rest is optional:
 *
 * - `sentencesOf(where, start)` gives a row's concordance from a line on, or a promise of it.
 *   Without it, a row opens the lines that the answer itself holds.
 * - `more(start)` does the same for the answer's own concordance.
 * - `onWord(sentence, word)` is told of the words that are chosen in its trees.
 * - `figure` is a promise of one that the answer lacks.
 * - `tools` stand beside the title, and `details` at the foot.
 */
export function answerView(answer, options) {
  const { id, more, onWord } = options;
  const name = `${answer.title} ${answer.request.replace(/\bpattern\b/, "")}`.trim();
  const tables = answer.tables.map((each, place) =>
    tableView(each, { ...options, id: `${id}-table-${place + 1}`, name, held: heldLines(answer) }),
  );
  const matches = { id: `${id}-matches`, name: `${name} matches`, more, onWord };
  return html(
    "section",
    { id, class: "question", "aria-label": answer.title, tabindex: -1 },
    heading("h2", answer.title, options.tools),
    answer.request && html("p", {}, html("code", {}, answer.request)),
    html("p", { class: "answer" }, prose(answer.conclusion)),
    notes(answer.notices, notice),
    figureView(answer.figure, options.figure, `${name} figure`),
    glossary(answer.terms, "Terms"),
    tables,
    notes(answer.notes),
    answer.concordance &&
      html(
        "div",
        { id: `${id}-concordance`, class: "part" },
        heading("h3", "Concordance"),
        concordanceView(answer.concordance, matches),
      ),
    answer.methods && folded("For a methods section", html("p", {}, prose(answer.methods))),
    repetition(answer),
    options.details,
  );
}

function figureView(figure, promised, name) {
  if (figure) return picture(figure, name);
  const frame = html("div");
  promised?.then(
    (drawn) => fill(frame, drawn && picture(drawn, name)),
    (error) => fill(frame, aside(`There is no figure. ${error.message}`)),
  );
  return frame;
}

function repetition({ command, python }) {
  const lines = [command, python].filter(Boolean);
  const shown = lines.map((line) => {
    const copy = button("Copy", () => navigator.clipboard.writeText(line), { class: "controls" });
    return html("div", { class: "command" }, html("pre", {}, html("code", {}, line)), copy);
  });
  return lines.length > 0 && folded("To repeat this", shown);
}

/** For a row's `where`, the part of the answer's own sentences that it stands for, or null. */
function heldLines({ examples, concordance }) {
  const pool = examples ?? concordance;
  return (where) => {
    const agrees = (line) =>
      Object.entries(where).every(([key, value]) => line.where[key] === value);
    const lines = pool?.lines.filter(agrees) ?? [];
    const held = `The page holds ${counted(lines.length, "example")} of this row.`;
    const summary = [held, examples?.summary].join(" ");
    return lines.length ? { summary, sentences: pool.sentences, lines } : null;
  };
}

function tableView(data, { id, name, held, sentencesOf, onWord }) {
  const [rowKey, filterKey, linesId] = [`row-${id}`, `filter-${id}`, `${id}-lines`];
  const rows = data.rows.map((row, place) => ({ ...row, number: place + 1 }));
  const opens = ({ where }) => Boolean(where && (sentencesOf || held(where)));
  const afresh = { [`line-${linesId}`]: null, [`rows-${linesId}`]: null };
  const firstCell = (row, content) =>
    opens(row) ? opener(content, id, rowKey, row.number, afresh) : content;

  const opened = (row) => {
    const names = row.cells.filter((_, place) => data.columns[place].kind === "text");
    const options = { id: linesId, name: [name, ...names, "sentences"].join(" "), onWord };
    return sentencesView(row.where, sentencesOf ?? held, options);
  };
  const columns = data.columns.map((column, place) => ({
    title: column.heading,
    meaning: column.meaning,
    class: column.kind === "figure" ? null : "text",
    value: (row) => row.values[place],
    cell: (row, shown) => {
      const content = CELLS[column.kind](row.cells[place]);
      return place ? content : [firstCell(row, content), about(row, shown)];
    },
  }));
  const filter = () => searchField(filterKey, `Filter the rows of “${data.title}”`);
  const cut = `The page holds the first ${whole(rows.length)} of ${whole(data.total)} rows.`;
  return table({
    id,
    title: data.title,
    name: () => `${name} ${data.title}`,
    csv: data.csv,
    keys: [rowKey, filterKey],
    firstRows: rows.length <= MOST_SHOWN_WHOLE ? MOST_SHOWN_WHOLE : FIRST_ROWS,
    method: () => data.remark,
    controls: rows.length >= FEWEST_TO_FILTER && html("p", { class: "row controls" }, filter()),
    columns: () => columns,
    rows: () => filtered(rows, get(filterKey)),
    isOpen: (row) => get(rowKey) === `${row.number}` && opens(row),
    opened,
    keepsOpened: true,
    remark: () => rows.length < data.total && `${cut} The CSV file has them all.`,
    terms: data.terms,
  });
}

const CELLS = {
  figure: figures,
  text: (text) => text && isolated(text),
  marked: (text) => {
    const marked = withMatches(text, /\[([^\s[]+?)\]/, (word) => html("mark", {}, word));
    return html("bdi", { class: "sentence" }, marked);
  },
};

/** It stands once above a run of rows that share it. */
function about(row, shown) {
  const isNew = shown[shown.indexOf(row) - 1]?.about !== row.about;
  return isNew && row.about && html("div", { class: "aside" }, row.about);
}

function filtered(rows, query) {
  const terms = query.toLowerCase().split(/\s+/);
  const textOf = (row) => [...row.cells, row.about].join(" ").toLowerCase();
  return rows.filter((row) => terms.every((term) => textOf(row).includes(term)));
}

function sentencesView(where, sentencesOf, options) {
  const more = (start) => sentencesOf(where, start);
  const view = (concordance) => concordanceView(concordance, { ...options, more });
  const first = more(0);
  if (!(first instanceof Promise)) return view(first);
  const frame = html("div", {}, aside("Finding the sentences…"));
  first.then(
    (concordance) => fill(frame, view(concordance)),
    (error) => fill(frame, notice(error.message)),
  );
  return frame;
}
