// A pair's other tables, whose rows lead to sentences.

import { html, link } from "components/dom.js";
import { sentenceText } from "components/sentence-text.js";
import { get } from "components/state.js";
import { figures, table } from "components/table.js";
import { fixed, rate, signed, whole } from "components/wording.js";
import { openTree } from "report/drawer.js";
import { examples, lighter } from "report/examples.js";
import { currentPair } from "report/selection.js";
import { sentences } from "report/sentences.js";
import { TERMS } from "report/terms.js";

/** The current pair's rows in `field`, numbered; null hides a table that has none. */
function rowsOf(field) {
  const rows = currentPair()[field];
  return rows.length ? rows.map((row, number) => ({ ...row, number })) : null;
}

const titled = (title) => ({ title, name: () => `${title} in ${currentPair().title}` });

const numeric = (title, field, show, meaning) => ({
  title,
  meaning,
  value: (row) => row[field],
  cell: (row) => figures(show(row[field])),
});

/** For a table whose rows light up sentences, and open examples of them. */
const lighting = (kind) => ({
  keys: ["pair", "lit", "example"],
  isOpen: (row) => get("lit") === `${kind}-${row.number}`,
  opened: () => examples(),
  record: ({ number: _, examples: __, ...fields }) => fields,
});

export const shapesTable = () =>
  table({
    id: "shapes",
    ...titled("Shapes that differ"),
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
        cell: (row) => lighter(row.description, "shapes", `shape-${row.number}`),
      },
      numeric(currentPair().names[0], "reference_rate", rate, TERMS.rate),
      numeric(currentPair().names[1], "rate", rate, TERMS.rate),
      numeric("Effect", "effect", signed, TERMS.effect),
    ],
  });

export const confusionsTable = () =>
  table({
    id: "confusions",
    ...titled("Commonest confusions of relations"),
    ...lighting("confusion"),
    firstRows: 5,
    method: () =>
      `Subtypes are ignored, so obl stands for obl:tmod too. ${currentPair().methods.attachment}`,
    rows: () => rowsOf("confusions"),
    columns: () => [
      {
        title: "Relation",
        class: "text",
        value: (row) => `${row.gold} ${row.parsed}`,
        cell: (row) =>
          lighter(`${row.gold} became ${row.parsed}`, "confusions", `confusion-${row.number}`),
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
    ...titled("Farthest from gold"),
    method: () => currentPair().methods.attachment,
    ...listing(
      "farthest",
      numeric("Other heads", "wrong_heads", whole, "Words whose head is not the gold one."),
      numeric("Words", "length", whole),
    ),
  });

export const outliersTable = () =>
  table({
    ...titled("Unusual sentences"),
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
