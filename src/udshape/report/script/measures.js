// The usual measures of trees, with one row a corpus.
import { corpora, data } from "report/data.js";
import { named } from "report/markers.js";
import { table } from "report/table.js";
import { TERMS } from "report/terms.js";
import { fixed } from "report/wording.js";

const OTHER_TERMS = [
  ["Depth", "The longest path from the root down."],
  ["Leaf", "A word without dependents."],
  ["Dependency length", "How many words on from its head, or back, a word stands."],
  ["Phrase", TERMS.phrase],
  ["Non-projective", "With a subtree that another word interrupts."],
];

/** `rows` gives each corpus's `number` and `statistics`. */
export function measuresTable(id, keys, rows, method) {
  const columns = [
    {
      title: "Corpus",
      class: "name",
      value: (row) => corpora[row.number].name,
      cell: (row) => named(row.number),
    },
    ...Object.entries(data.measures).map(([field, title]) => ({
      title,
      value: (row) => row.statistics[field],
      cell: (row) => fixed(row.statistics[field]),
    })),
  ];
  return table({
    id,
    keys,
    title: "The usual measures",
    firstRows: 6,
    method: () => `Means. ${method()}`,
    terms: OTHER_TERMS,
    columns: () => columns,
    rows,
    record: (row) => ({ corpus: corpora[row.number].name, ...row.statistics }),
  });
}
