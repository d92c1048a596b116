// The usual measures of trees, with one row a corpus.

import { figures, table } from "components/table.js";
import { fixed } from "components/wording.js";
import { corpora, data } from "report/data.js";
import { named } from "report/markers.js";
import { TERMS } from "report/terms.js";

const OTHER_TERMS = [
  ["Depth", "The longest path from the root down."],
  ["Leaf", "A word without dependents."],
  ["Dependency length", "How many words on from its head, or back, a word stands."],
  ["Phrase", TERMS.phrase],
  ["Non-projective", "With a subtree that another word interrupts."],
];

/** `rows` gives each corpus's `number` and `statistics`, and `subject` names them all. */
export function measuresTable(id, keys, rows, method, subject) {
  const columns = [
    {
      title: "Corpus",
      class: "text",
      value: (row) => corpora[row.number].name,
      cell: (row) => named(row.number),
    },
    ...Object.entries(data.measures).map(([field, title]) => ({
      title,
      value: (row) => row.statistics[field],
      cell: (row) => figures(fixed(row.statistics[field])),
    })),
  ];
  return table({
    id,
    keys,
    title: "The usual measures",
    name: () => `Measures of ${subject()}`,
    firstRows: 6,
    method: () => `Means. ${method()}`,
    terms: OTHER_TERMS,
    columns: () => columns,
    rows,
    record: (row) => ({ corpus: corpora[row.number].name, ...row.statistics }),
  });
}
