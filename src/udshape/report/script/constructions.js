// The table of a pair's constructions, with its filters.
import { menu, searchField } from "components/controls.js";
import { html } from "components/dom.js";
import { get } from "components/state.js";
import { figures, table } from "components/table.js";
import { counted, probability, rate, signed, signedEnds, whole } from "components/wording.js";
import { data } from "report/data.js";
import { examples, lighter } from "report/examples.js";
import { intervalCell, intervalFigure, reachOf } from "report/intervals.js";
import { currentPair } from "report/selection.js";
import { TERMS } from "report/terms.js";

const about = (row) => data.constructions[row.construction];
const litKey = (row) => `construction-${row.construction}`;

const KINDS = [
  ["", "Findings", (row, pair) => row.listed || !pair.n_listed],
  ["first", "Findings: more in the first", (row) => row.listed && row.log_ratio < 0],
  ["second", "Findings: more in the second", (row) => row.listed && row.log_ratio > 0],
  ["all", "Findings and others", () => true],
];
const SIZES = [
  ["", "Any size"],
  ["2", "Two words"],
  ["3", "Three words"],
];

export function constructionsTable() {
  const controls = html(
    "p",
    { class: "row controls" },
    searchField("filter", "Filter by tag, relation or description"),
    menu("kind", "Which constructions", KINDS),
    menu("size", "Size of the constructions", SIZES),
  );
  return table({
    id: "constructions",
    title: "Constructions",
    name: () => `Constructions of ${currentPair().title}`,
    keys: ["pair", "filter", "kind", "size", "lit", "example"],
    method: summary,
    controls,
    columns,
    rows,
    record,
    remark,
    terms: [["Finding", TERMS.finding]],
    draw: (shown) => intervalFigure(currentPair(), shown),
    isOpen: (row) => get("lit") === litKey(row),
    opened: (row) => {
      const request = html(
        "p",
        { class: "aside" },
        "Grew-match: ",
        html("code", {}, about(row).grew),
      );
      return html("div", {}, examples([row.reference_count, row.count]), request);
    },
  });
}

/** Each term of the filter must begin a word of the pattern or the description. */
function rows() {
  const pair = currentPair();
  if (!pair.constructions.length) return null;
  const [, , isOfKind] = KINDS.find(([value]) => value === get("kind")) ?? KINDS[0];
  const terms = get("filter").toLowerCase().split(/\s+/).filter(Boolean);
  return pair.constructions.filter((row) => {
    const { pattern, description, edges } = about(row);
    const text = ` ${pattern} ${pattern.replace(/[<>()]/g, " ")} ${description}`.toLowerCase();
    const isOfSize = !get("size") || Number(get("size")) === edges.length + 1;
    return isOfKind(row, pair) && isOfSize && terms.every((term) => text.includes(` ${term}`));
  });
}

function columns() {
  const pair = currentPair();
  const rateColumn = (name, field) => ({
    title: name,
    meaning: TERMS.rate,
    value: (row) => row[field],
    cell: (row) => figures(rate(row[field])),
  });
  return [
    {
      title: "Construction",
      meaning: TERMS.construction,
      class: "text",
      value: (row) => about(row).pattern,
      cell: (row) => [
        lighter(html("code", {}, about(row).pattern), "constructions", litKey(row)),
        html("div", { class: "aside" }, about(row).description, !row.listed && " (no finding)"),
      ],
    },
    rateColumn(pair.names[0], "reference_rate"),
    rateColumn(pair.names[1], "rate"),
    {
      title: "log₂ ratio",
      meaning: TERMS.ratio,
      value: (row) => row.log_ratio,
      cell: (row, shown) => [
        figures(signed(row.log_ratio) + signedEnds(row.low, row.high)),
        intervalCell(pair, row, reachOf(shown)),
      ],
    },
    {
      title: "q",
      meaning: TERMS.q,
      value: (row) => row.q_value,
      cell: (row) => row.q_value !== null && figures(probability(row.q_value)),
    },
  ];
}

function record(row) {
  const { pattern, description, grew } = about(row);
  const { construction: _, ...figures } = row;
  const [reference, corpus] = currentPair().names;
  return { pattern, description, grew, ...figures, reference, corpus };
}

function summary() {
  const { n_constructions: total, n_listed: listed, methods } = currentPair();
  const found = listed
    ? `${counted(listed, "finding")} among ${counted(total, "construction")}.`
    : `None of ${counted(total, "construction")} is shown to differ by more than chance.`;
  return [html("b", {}, found), " Rates are per 100 words. ", methods.counts];
}

function remark() {
  const { constructions, n_constructions: total } = currentPair();
  const held = `The page holds the ${whole(constructions.length)} most telling`;
  return constructions.length < total && `${held}; udshape constructions --csv gives all.`;
}
