// A pair's other tables, whose rows lead to sentences.
import { sentences } from "report/data.js";
import { html, link } from "report/dom.js";
import { openTree } from "report/drawer.js";
import { examples, opener } from "report/examples.js";
import { currentPair } from "report/selection.js";
import { sentenceText } from "report/sentence-text.js";
import { get } from "report/state.js";
import { table } from "report/table.js";
import { TERMS } from "report/terms.js";
import { fixed, rate, signed, whole } from "report/wording.js";

/** The current pair's rows in `field`, numbered; null hides a table that has none. */
function rowsOf(field) {
  const rows = currentPair()[field];
  return rows.length ? rows.map((row, number) => ({ ...row, number })) : null;
}

const numeric = (title, field, show, meaning) => ({
  title,
  meaning,
  value: (row) => row[field],
  cell: (row) => show(row[field]),
});

/** For a table whose rows light up sentences, and open examples of them. */
const lighting = (kind) => ({
  keys: ["pair", "lit", "example"],
  isOpen: (row) => get("lit") === `${kind}-${row.number}`,
  opened: () => html("div", {}, examples()),
  record: ({ number: _, examples: __, ...fields }) => fields,
});

export const shapesTable = () =>
  table({
    id: "shapes",
    title: "Shapes that differ",
    ...lighting("shape"),
    method: () => currentPair().methods.counts,
    terms: [["Phrase", TERMS.phrase]],
    rows: () => rowsOf("shapes"),
    columns: () => [
      {
        title: "Shape",
        meaning: TERMS.shape,
        class: "text",
        value: (row) => row.description,
        cell: (row) => opener(row.description, `shape-${row.number}`),
      },
      numeric(currentPair().names[0], "reference_rate", rate, TERMS.rate),
      numeric(currentPair().names[1], "rate", rate, TERMS.rate),
      numeric("Effect", "effect", signed, TERMS.effect),
    ],
  });

export const confusionsTable = () =>
  table({
    id: "confusions",
    title: "Commonest confusions of relations",
    ...lighting("confusion"),
    firstRows: 5,
    method: () => currentPair().methods.attachment,
    rows: () => rowsOf("confusions"),
    columns: () => [
      {
        title: "Relation",
        class: "text",
        value: (row) => `${row.gold} ${row.parsed}`,
        cell: (row) => opener(`${row.gold} became ${row.parsed}`, `confusion-${row.number}`),
      },
      numeric("Words", "count", whole),
      numeric(
        "Share (%)",
        "share",
        (share) => fixed(100 * share, 1),
        "Of all with that gold relation.",
      ),
    ],
  });

/** For a table with one sentence a row. */
function listing(id, ...figures) {
  const draw = (row) => {
    const sentence = sentences[row.sentence];
    const text = [html("bdi", { class: "aside" }, row.sentence_id), sentenceText(sentence)];
    return link(text, () => openTree(sentence), { "data-key": `${id}-${row.number}` });
  };
  const first = { title: "Sentence", class: "text", value: (row) => row.sentence_id, cell: draw };
  return {
    id,
    keys: ["pair"],
    firstRows: 3,
    rows: () => rowsOf(id),
    columns: () => [first, ...figures],
    record: ({ number: _, sentence, ...fields }) => ({
      corpus: currentPair().names[1],
      ...fields,
      text: sentences[sentence].words.join(" "),
    }),
  };
}

export const farthestTable = () =>
  table({
    title: "Farthest from gold",
    method: () => currentPair().methods.attachment,
    ...listing(
      "farthest",
      numeric("Other heads", "wrong_heads", whole, "Words whose head is not the gold one."),
      numeric("Words", "length", whole),
    ),
  });

export const outliersTable = () =>
  table({
    title: "Unusual sentences",
    method: () => {
      const { names, methods } = currentPair();
      return `Those of ${names[1]} that are least like any in ${names[0]}. ${methods.outliers}`;
    },
    ...listing(
      "outliers",
      numeric("Distance", "distance", fixed, "To the nearest tree of the first corpus."),
      numeric("Usual", "usual", fixed, "The same for the first corpus's own trees of this length."),
    ),
  });
