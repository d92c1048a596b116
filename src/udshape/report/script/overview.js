// The answer, what was read and skipped, and all the pairs at a glance.

import { fill, html, link, note, notes, notice, prose } from "components/dom.js";
import { picture } from "components/picture.js";
import { goTo } from "components/place.js";
import { figures, table } from "components/table.js";
import { probability, whole } from "components/wording.js";
import { corpora, data } from "report/data.js";
import { heatMap } from "report/heat-map.js";
import { named } from "report/markers.js";
import { measuresTable } from "report/measures.js";
import { distance, excessInterval, openPair, pairRecord } from "report/pair.js";
import { NO_SEARCH, onlyCorpora } from "report/selection.js";
import { held } from "report/sentences.js";
import { OF_DISTANCES, TERMS } from "report/terms.js";

export function showOverview(section) {
  const numbered = corpora.map((corpus, number) => ({ ...corpus, number, held: held[number] }));
  const measures = () => numbered.map(({ number, statistics }) => ({ number, statistics }));
  const [method, subject] = [() => data.methods.measures, () => data.subject];
  fill(
    section,
    html("h2", { class: "unseen" }, "Overview"),
    data.summary.map((text) => html("p", { class: "answer" }, prose(text))),
    notes(data.notices, notice),
    data.ranking && ranking(),
    readTable(numbered),
    data.skipped.length && skippedTable(),
    data.remarks.map(note),
    data.clusters && heatMap(),
    data.clusters && pairsTable(),
    corpora.length !== 2 && measuresTable("measures", [], measures, method, subject),
  );
}

function readTable(rows) {
  const count = (title, field, meaning) => ({
    title,
    meaning,
    value: (row) => row[field],
    cell: (row) => figures(whole(row[field])),
  });
  const list = (row) =>
    goTo("sentences", { ...NO_SEARCH, ...onlyCorpora([row.number]), lit: null });
  const columns = [
    {
      title: "Corpus",
      class: "text",
      value: (row) => row.name,
      cell: (row) => link(named(row.number), () => list(row), { title: "List its sentences" }),
    },
    count("Sentences", "sentences"),
    count("Words", "words", "As read, with punctuation."),
    {
      ...count("Documents", "documents", "Where these are marked, the tests take them as units."),
      cell: (row) => (row.documents ? figures(whole(row.documents)) : "none"),
    },
    count("In this page", "held", "The sentences that can be searched here."),
  ];
  return table({
    id: "read",
    title: "What was read",
    name: () => `Sizes of ${data.subject}`,
    firstRows: 16,
    columns: () => columns,
    rows: () => rows,
    record: ({ name, sentences, words, documents, held }) => ({
      corpus: name,
      sentences,
      words,
      documents,
      in_page: held,
    }),
    remark: data.skipped.length ? null : () => "No sentence was skipped.",
  });
}

function skippedTable() {
  const columns = [
    { title: "From", class: "text", value: (row) => row.source },
    { title: "Sentences", value: (row) => row.sentences, cell: (row) => whole(row.sentences) },
    {
      title: "Why",
      class: "text",
      value: (row) => row.reason,
      cell: (row) => [row.reason, html("div", { class: "aside" }, row.place)],
    },
  ];
  return table({
    id: "skipped",
    title: "What was skipped",
    name: () => `Sentences skipped in ${data.subject}`,
    firstRows: 5,
    columns: () => columns,
    rows: () => data.skipped,
    record: (row) => row,
  });
}

const figure = (title, field, meaning, show = (pair) => distance(pair[field])) => ({
  title,
  meaning,
  value: (pair) => pair[field],
  cell: (pair) => figures(show(pair)),
});

const EXCESS = [
  figure("Excess", "excess", TERMS.excess),
  { ...figure("95% interval", "excess_low", TERMS.interval), cell: excessInterval },
];
const Q = figure("q", "q_value", TERMS.q, (pair) => probability(pair.q_value));

function ranking() {
  const title = `Distance from ${corpora[0].name}`;
  const pairs = data.pairs.filter((pair) => pair.a === 0).sort((a, b) => b.excess - a.excess);
  const corpus = {
    title: "Corpus",
    class: "text",
    value: (pair) => pair.names[1],
    cell: (pair) => link(named(pair.b), () => openPair(pair), { title: "Show what differs" }),
  };
  return table({
    id: "ranking",
    title,
    name: () => title,
    firstRows: 16,
    method: () => data.methods.pairs,
    controls: picture(data.ranking, `${title} figure`),
    columns: () => [corpus, ...EXCESS, Q],
    rows: () => pairs,
    record: pairRecord,
    terms: [
      ["Distance", TERMS.distance],
      ["Floor", TERMS.floor],
      ...OF_DISTANCES,
      ["Reference", "The first corpus or group, unless --against names another."],
    ],
  });
}

function pairsTable() {
  const columns = [
    {
      title: "Pair",
      class: "text",
      value: (pair) => pair.names.join(" "),
      cell: (pair) => {
        const [a, b] = pair.names.map((name) => html("bdi", {}, name));
        return link([a, " and ", b], () => openPair(pair));
      },
    },
    figure("Distance", "distance", TERMS.distance),
    figure("Floor", "floor", TERMS.floor),
    ...EXCESS,
    figure("p", "p_value", TERMS.p, (pair) => probability(pair.p_value)),
    Q,
  ];
  return table({
    id: "pairs",
    title: "All pairs",
    name: () => `All pairs of ${data.subject}`,
    firstRows: 6,
    method: () => data.methods.pairs,
    columns: () => columns,
    rows: () => data.pairs,
    terms: OF_DISTANCES,
    record: pairRecord,
  });
}
