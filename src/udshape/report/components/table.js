// A table that sorts, grows on request, explains its columns, saves itself and fits any screen.
import {
  aside,
  button,
  fill,
  glossary,
  heading,
  html,
  link,
  method,
  ruler,
} from "components/dom.js";
import { isOnPaper, PAPER, PAPER_WIDTH } from "components/paper.js";
import { showOpened } from "components/place.js";
import { csvButton, saveButton, svgButton } from "components/saving.js";
import { get, update, watch } from "components/state.js";
import { counted, whole } from "components/wording.js";

const collator = new Intl.Collator("en", { numeric: true });
const SIZE_ON_PAPER = 0.82; // of a table's type, as the style sheet has it

/**
 * A part of the page, with its heading. It is hidden while `rows` gives null.
 *
 * - `columns()`: each has a `title` and a `value(row)` to sort by. It may have a `meaning`, a
 *   `cell(row, shownRows)`, and the class `text` if it holds no figures.
 * - `rows()`, and `keys`, the parts of the state that all depend on.
 * - `name()` for the files that it saves, and `record(row)` for the CSV or else `csv`, its text.
 * - Optional: `method()`, `controls`, `remark()`, `terms`, `draw(rows)` for a figure, and
 *   `isOpen(row)` with `opened(row)`, which stands below that row. If that draws itself, the table
 *   `keepsOpened` for as long as the row stays open.
 */
export function table(spec) {
  const { id, title, keys = [], firstRows = 12 } = spec;
  const [sortKey, rowsKey] = [`sort-${id}`, `rows-${id}`];
  const [top, body] = [html("div"), html("div")];
  const fit = () => stackIfTooWide(body);
  const part = html("div", { id, class: "part" }, top, spec.controls, ruler(fit), body);
  let open = null; // the row, and what stands below it

  function draw() {
    const all = spec.rows();
    part.hidden = !all;
    if (!all) return fill(body);
    const columns = spec.columns();
    const rows = sorted(all, columns, Number(get(sortKey)));
    const wanted = isOnPaper() ? Infinity : Math.max(Number(get(rowsKey)) || 0, firstRows);
    const row = rows.find((each) => spec.isOpen?.(each));
    if (!spec.keepsOpened || open?.row !== row) open = row && { row, view: spec.opened(row) };
    const shown = rows.slice(0, Math.max(wanted, rows.indexOf(row) + 1));
    fill(
      top,
      heading("h3", title, rows.length && saving(spec, rows, shown)),
      spec.method?.() && method(spec.method()),
    );
    const head = columns.map((column, place) => headCell(column, place + 1, sortKey));
    const content = [
      html("thead", {}, html("tr", {}, head)),
      html("tbody", {}, bodyRows(shown, columns, id, open)),
    ];
    const meanings = columns
      .filter((each) => each.meaning)
      .map((each) => [each.title, each.meaning]);
    fill(
      body,
      rows.length ? html("table", {}, content) : html("p", {}, "No row fits."),
      shown.length < rows.length && showMore(rowsKey, shown.length, rows.length, 4 * firstRows),
      spec.remark?.() && aside(spec.remark()),
      glossary([...meanings, ...(spec.terms ?? [])]),
    );
    fit();
  }

  watch([...keys, sortKey, rowsKey, PAPER], draw, part);
  return part;
}

function showMore(key, nShown, nRows, step) {
  const more = () => update({ [key]: nShown + step });
  return aside(
    `${whole(nShown)} of ${counted(nRows, "row")}. `,
    button("Show more", more, { class: "controls", "data-key": key }),
  );
}

function saving(spec, rows, shown) {
  const name = spec.name();
  return [
    spec.draw && svgButton(name, () => spec.draw(shown)),
    spec.csv
      ? saveButton("CSV", name, "csv", () => spec.csv)
      : csvButton(name, () => rows.map(spec.record)),
  ];
}

/** Where the columns cannot stand side by side, each row lists its figures by name. */
function stackIfTooWide(body) {
  const grid = body.querySelector(":scope > table");
  if (!grid || !body.clientWidth) return;
  grid.className = "narrowest";
  const isPrinted = matchMedia("print").matches;
  const room = isOnPaper() ? PAPER_WIDTH / (isPrinted ? 1 : SIZE_ON_PAPER) : body.clientWidth;
  grid.className = grid.offsetWidth > room ? "stacked" : "";
}

/** `order` is a column's number from 1, negative for descending. Blanks come last either way. */
function sorted(rows, columns, order) {
  const value = columns[Math.abs(order) - 1]?.value;
  if (!value) return rows;
  return rows.toSorted((first, second) => {
    const [a, b] = [value(first), value(second)];
    if (a === null || b === null) return (a === null) - (b === null);
    return Math.sign(order) * (typeof a === "string" ? collator.compare(a, b) : a - b);
  });
}

/** Clicks go round: ascending, descending, and the table's own order. */
function headCell(column, number, sortKey) {
  // Chromium prints the headings again on each page only if they hold no button.
  if (isOnPaper()) return html("th", { scope: "col", class: column.class }, column.title);
  const order = Number(get(sortKey));
  const [direction, next] = {
    [number]: ["ascending", -number],
    [-number]: ["descending", null],
  }[order] ?? [null, number];
  const sort = link(html("bdi", {}, column.title), () => update({ [sortKey]: next }), {
    title: column.meaning || null,
    "data-key": `${sortKey}-${number}`,
  });
  return html("th", { scope: "col", class: column.class, "aria-sort": direction }, sort);
}

function bodyRows(rows, columns, id, open) {
  // A click beside the row's button is meant for it too.
  const onclick = (event) => {
    if (event.target.closest("button") || `${getSelection()}`) return;
    event.currentTarget.querySelector("button")?.click();
  };
  return rows.map((row) => {
    const cells = columns.map((column) => {
      const content = (column.cell ?? column.value)(row, rows);
      return html("td", { class: column.class, "data-title": column.title }, content);
    });
    if (row !== open?.row) return html("tr", { onclick }, cells);
    const below = html(
      "td",
      { class: "text", colspan: columns.length },
      html("div", {}, open.view),
    );
    return [
      html("tr", { id: openRowOf(id), class: "open", onclick }, cells),
      html("tr", { class: "opened" }, below),
    ];
  });
}

export const openRowOf = (id) => `${id}-open`;

/**
 * The button that opens or closes a row of the part `id`. The row is open while `key` has its
 * `value`. Opening it makes the changes in `also` too.
 */
export function opener(label, id, key, value, also = {}) {
  const isOpen = get(key) === `${value}`;
  const toggle = () => {
    update(isOpen ? { [key]: null, at: id } : { ...also, [key]: value, at: openRowOf(id) });
    showOpened(openRowOf(id));
  };
  return link(label, toggle, { "aria-expanded": isOpen, "data-key": `${key}-${value}` });
}

/** A figure may part from its interval at the end of a line, but neither is ever split. */
export function figures(text) {
  const [estimate, ...interval] = text.replace(/-(?=\d)/g, "−").split(/ (?=\()/);
  const span = (piece, kind) => html("span", { class: kind }, piece);
  return (
    text && [span(estimate, "number"), interval.map((each) => [" ", span(each, "number aside")])]
  );
}
