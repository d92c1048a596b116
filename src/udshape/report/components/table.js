// A table that sorts, grows on request, explains its columns and saves itself.
import { aside, button, fill, heading, html, link, method, scrolling } from "report/dom.js";
import { csvButton, svgButton } from "report/saving.js";
import { get, update, watch } from "report/state.js";
import { counted, whole } from "report/wording.js";

const collator = new Intl.Collator("en", { numeric: true });

/**
 * A part of the page, with its heading. It is hidden while `rows` gives null.
 *
 * - `columns()`: each has a `title`, a `value(row)` to sort by, and may have a
 *   `cell(row, shownRows)`, its `meaning`, and the classes `text` or `minor`, which a phone leaves out.
 * - `rows()`, `record(row)` for the CSV, and `keys`, the parts of the state that all depend on.
 * - Optional: `method()`, `controls`, `remark()`, `terms`, `draw(rows)` for a figure, and
 *   `isOpen(row)` with `opened(row)`, which stands below that row.
 */
export function table(spec) {
  const { id, title, keys = [], firstRows = 12 } = spec;
  const [sortKey, rowsKey] = [`sort-${id}`, `rows-${id}`];
  const [top, body] = [html("div"), html("div")];
  const part = html("div", { id, class: "part" }, top, spec.controls, body);

  watch([...keys, sortKey, rowsKey], () => {
    const all = spec.rows();
    part.hidden = !all;
    if (!all) return fill(body);
    const columns = spec.columns();
    const rows = sorted(all, columns, Number(get(sortKey)));
    const wanted = Math.max(Number(get(rowsKey)) || 0, firstRows);
    const shown = rows.slice(0, Math.max(wanted, rows.findIndex((row) => spec.isOpen?.(row)) + 1));
    const saving = rows.length && [
      spec.draw && svgButton(title, () => spec.draw(shown)),
      csvButton(title, () => rows.map(spec.record)),
    ];
    fill(top, heading("h3", title, saving), spec.method && method(spec.method()));

    const head = columns.map((column, place) => headCell(column, place + 1, sortKey));
    const content = [
      html("thead", {}, html("tr", {}, head)),
      html("tbody", {}, bodyRows(shown, columns, spec)),
    ];
    const more = () => update({ [rowsKey]: shown.length + 4 * firstRows });
    fill(
      body,
      rows.length ? scrolling(title, html("table", {}, content)) : html("p", {}, "No row fits."),
      shown.length < rows.length &&
        aside(
          `${whole(shown.length)} of ${counted(rows.length, "row")}. `,
          button("Show more", more, { class: "controls", "data-key": rowsKey }),
        ),
      spec.remark && aside(spec.remark()),
      explanations(columns, spec.terms),
    );
  });
  return part;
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
  const order = Number(get(sortKey));
  const [direction, next] = {
    [number]: ["ascending", -number],
    [-number]: ["descending", null],
  }[order] ?? [null, number];
  const sort = link(column.title, () => update({ [sortKey]: next }), {
    title: column.meaning,
    "data-key": `${sortKey}-${number}`,
  });
  return html("th", { scope: "col", class: column.class, "aria-sort": direction }, sort);
}

function bodyRows(rows, columns, { isOpen, opened }) {
  return rows.map((row) => {
    const cells = columns.map((column) =>
      html("td", { class: column.class }, (column.cell ?? column.value)(row, rows)),
    );
    // A click beside the row's button is meant for it too.
    const onclick = (event) => {
      if (event.target.closest("button") || `${getSelection()}`) return;
      event.currentTarget.querySelector("button")?.click();
    };
    const line = html("tr", { class: isOpen?.(row) ? "open" : null, onclick }, cells);
    if (!opened || !isOpen(row)) return line;
    const below = html("td", { class: "text", colspan: columns.length }, opened(row));
    return [line, html("tr", { class: "opened" }, below)];
  });
}

function explanations(columns, terms = []) {
  const ofColumns = columns.filter((c) => c.meaning).map((c) => [c.title, c.meaning]);
  const entries = [...ofColumns, ...terms].map(([term, meaning]) =>
    html("div", {}, html("dt", {}, term), html("dd", {}, meaning)),
  );
  const summary = html("summary", {}, "How to read this");
  return entries.length && html("details", { class: "terms" }, summary, html("dl", {}, entries));
}
