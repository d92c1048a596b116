// One pair of corpora: its conclusion and figures, and the tables that explain them.

import { menu } from "components/controls.js";
import { fill, glossary, heading, html, link, method, note, prose } from "components/dom.js";
import { goTo } from "components/place.js";
import { csvButton } from "components/saving.js";
import { watch } from "components/state.js";
import { figures } from "components/table.js";
import { fixed, probability } from "components/wording.js";
import { constructionsTable } from "report/constructions.js";
import { data } from "report/data.js";
import { confusionsTable, farthestTable, outliersTable, shapesTable } from "report/evidence.js";
import { measuresTable } from "report/measures.js";
import { currentPair, NO_SEARCH } from "report/selection.js";
import { OF_DISTANCES, TERMS } from "report/terms.js";

const FIELDS = [
  ...["distance", "floor", "excess", "excess_low", "excess_high", "p_value", "q_value", "paired"],
  ...["uas", "uas_low", "uas_high", "las", "las_low", "las_high"],
];
const OF_LAST_PAIR = { lit: null, example: null, "rows-constructions": null };

export const distance = (value) => fixed(value, data.decimals);

export const excessInterval = (pair) =>
  pair.excess_low === null
    ? `too few ${pair.unit}s`
    : figures(`${distance(pair.excess_low)} to ${distance(pair.excess_high)}`);

export const pairRecord = (pair) => ({
  a: pair.names[0],
  b: pair.names[1],
  ...Object.fromEntries(FIELDS.map((field) => [field, pair[field]])),
  method: pair.methods.distance,
});

export function openPair(pair) {
  goTo("pair", { pair: pair.key, ...OF_LAST_PAIR });
}

export function showPair(section) {
  const [title, summary] = [html("div"), html("div")];
  watch(["pair"], () => {
    const pair = currentPair();
    const [a, b] = pair.names.map((name) => html("bdi", {}, name));
    const save = csvButton(`Distance of ${pair.title}`, () => [pairRecord(pair)]);
    fill(title, heading("h2", [b, " against ", a], save));
    fill(
      summary,
      html("p", { class: "answer" }, prose(pair.conclusion)),
      method(pair.methods.distance),
      html("dl", { class: "tiles", id: "distances" }, distanceTiles(pair)),
      pair.notes.map(note),
      glossary(OF_DISTANCES, "Terms"),
      !pair.explained &&
        note(
          "With so many pairs, only the first corpus's are explained. Report on these two alone.",
        ),
      pair.paired && agreement(pair),
    );
  });
  const choices = data.pairs.map((pair) => [pair.key, pair.title]);
  const measures = () => {
    const { a, b, statistics } = currentPair();
    return [a, b].map((number, side) => ({ number, statistics: statistics[side] }));
  };
  fill(
    section,
    title,
    choices.length > 1 &&
      html("p", { class: "controls" }, menu("pair", "Pair", choices, OF_LAST_PAIR)),
    summary,
    constructionsTable(),
    shapesTable(),
    confusionsTable(),
    farthestTable(),
    outliersTable(),
    measuresTable(
      "pair-measures",
      ["pair"],
      measures,
      () => currentPair().methods.counts,
      () => currentPair().title,
    ),
  );
}

const tile = (name, value, beside, meaning) =>
  html(
    "div",
    {},
    html("dt", {}, name),
    html("dd", { class: "value" }, value),
    beside && html("dd", { class: "beside" }, beside),
    html("dd", { class: "aside" }, meaning),
  );

function distanceTiles(pair) {
  const interval = ["95%: ", excessInterval(pair)];
  const corrected = data.pairs.length > 1 && [
    "Over all pairs, q is ",
    figures(probability(pair.q_value)),
  ];
  return [
    tile("Excess", distance(pair.excess), interval, TERMS.excess),
    tile("p", probability(pair.p_value), corrected, TERMS.p),
    tile("Distance", distance(pair.distance), null, TERMS.distance),
    tile("Floor", distance(pair.floor), null, TERMS.floor),
  ];
}

function agreement(pair) {
  const tiles = ["uas", "las"]
    .filter((score) => pair[score] !== null)
    .map((score) => {
      const interval = `95%: ${fixed(pair[`${score}_low`])} to ${fixed(pair[`${score}_high`])}`;
      return tile(score.toUpperCase(), fixed(pair[score]), interval, TERMS[score]);
    });
  const list = () => goTo("sentences", { ...NO_SEARCH, hide: null, lit: "differences" });
  return html(
    "div",
    { id: "agreement", class: "part" },
    heading("h3", "Agreement"),
    method(pair.methods.attachment),
    html("dl", { class: "tiles" }, tiles),
    html("p", { class: "controls" }, link("List the sentences whose trees differ", list)),
  );
}
