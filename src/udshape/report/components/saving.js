// Buttons that save a figure or a table as a file.
import { button, svg } from "components/dom.js";

const LONGEST_NAME = 200; // bytes; most file systems allow 255

/** A name that is too long loses its middle, since names differ at their ends. */
function fileName(title) {
  const letters = [...title.replace(/[^\p{L}\p{M}\p{N}_]+/gu, "-").replace(/^-|-$/g, "")];
  const excess = new Blob(letters).size - LONGEST_NAME;
  for (let removed = 0; removed < excess; ) {
    removed += new Blob(letters.splice(letters.length / 2, 1)).size;
  }
  return letters.join("");
}

/** `make` is called at the click, and gives the file's text. */
export function saveButton(label, title, ending, make) {
  const save = () => {
    const anchor = document.createElement("a");
    anchor.href = URL.createObjectURL(new Blob([make()]));
    anchor.download = `${fileName(title)}.${ending}`;
    anchor.click();
    setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
  };
  return button(label, save, { "aria-label": `Save ${title} as ${label}` });
}

export const svgButton = (title, draw) => saveButton("SVG", title, "svg", () => asSvg(draw()));

/** `records` gives a list of objects, one a row. */
export const csvButton = (title, records) =>
  saveButton("CSV", title, "csv", () => asCsv(records()));

/** On white, with a margin for a reader whose fonts are wider. */
function asSvg(figure) {
  const [copy, margin] = [figure.cloneNode(true), 10];
  const [, , ...size] = copy.getAttribute("viewBox").split(" ").map(Number);
  const [width, height] = size.map((length) => length + 2 * margin);
  const frame = { width, height, viewBox: `${-margin} ${-margin} ${width} ${height}` };
  for (const [name, value] of Object.entries(frame)) copy.setAttribute(name, value);
  copy.prepend(svg("rect", { x: -margin, y: -margin, width, height, fill: "#ffffff" }));
  const text = new XMLSerializer().serializeToString(copy);
  const notInXml = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
  return `<?xml version="1.0" encoding="UTF-8"?>\n${text.replace(notInXml, "\ufffd")}\n`;
}

function asCsv(records) {
  const rows = [Object.keys(records[0] ?? {}), ...records.map(Object.values)];
  return rows.map((row) => `${row.map(csvCell).join(",")}\n`).join("");
}

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const formula = /^([\t\r\n]|[\s\p{Cc}\p{Cf}]*[-=+@\uff0d\uff1d\uff0b\uff20])/u;
  return `"${value.replace(formula, "'$&").replaceAll('"', '""')}"`;
}
