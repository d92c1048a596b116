// The search, the map with its legend, and the list of sentences.
import { menu, searchField, toggle } from "components/controls.js";
import { button, fill, heading, html, method } from "components/dom.js";
import { svgButton } from "components/saving.js";
import { getNumbers, update, watch } from "components/state.js";
import { counted, whole } from "components/wording.js";
import { corpora, data } from "report/data.js";
import { mapFrame, zoomButtons } from "report/map.js";
import { mapFigure } from "report/map-drawing.js";
import { named } from "report/markers.js";
import { results } from "report/results.js";
import { FIELDS } from "report/search.js";
import {
  currentLight,
  currentPair,
  currentSelection,
  onlyCorpora,
  SELECTION_KEYS,
} from "report/selection.js";
import { held, isSample, sentences } from "report/sentences.js";

const HELP =
  "A search finds whole words, whatever their case and accents. What is no word is tried as a " +
  "lemma, an id, a tag and a relation. * stands for any letters, and words in quotes are a " +
  "phrase. An exact search finds just what is typed. " +
  "Sentences of one shape share a point, and a click lists them all. Drag to move the map, and " +
  "pinch or Ctrl-scroll to zoom. By keyboard: arrows, + and −, 0 to reset, and Enter for the " +
  "point nearest the centre.";

const CHOICES = [
  ["", "Best guess"],
  ...Object.entries(FIELDS).map(([field, name]) => [field, name[0].toUpperCase() + name.slice(1)]),
];

export function showSentences(panel) {
  const afresh = { point: null, listed: null };
  fill(
    panel,
    heading("h2", "Sentences", zoomButtons(), svgButton(`Map of ${data.subject}`, mapFigure)),
    html(
      "div",
      { class: "row controls", role: "search" },
      searchField("q", "Search sentences", afresh),
      menu("in", "Where to search", CHOICES, afresh),
      toggle("exact", "Exact", afresh),
    ),
    html("p", { id: "sample", class: "aside" }, sampleNote()),
    mapFrame(),
    legend(),
    html(
      "details",
      { class: "terms" },
      html("summary", {}, "A map of tree shapes: its method, and how to use it"),
      method(data.methods.map),
      html("p", { class: "controls" }, HELP),
    ),
    results(),
  );
}

function sampleNote() {
  const total = corpora.reduce((sum, corpus) => sum + corpus.sentences, 0);
  const mapped = sentences.filter((sentence) => sentence.point !== null).length;
  const onMap = mapped < sentences.length ? ` ${whole(mapped)} of them are on the map.` : "";
  if (!isSample) return `This page holds all ${counted(total, "sentence")}.${onMap}`;
  const sample = `${whole(sentences.length)} of ${counted(total, "sentence")}`;
  return `This page holds only a sample, ${sample}, and searches no others.${onMap}`;
}

/** A switch for each corpus, with the number of its sentences that match. */
function legend() {
  const onchange = () => update(onlyCorpora([...boxes.keys()].filter((n) => boxes[n].checked)));
  const boxes = corpora.map(() =>
    html("input", { type: "checkbox", autocomplete: "off", onchange }),
  );
  const counts = corpora.map(() => html("span", { class: "aside" }));
  watch(SELECTION_KEYS, () => {
    const [hidden, matching] = [getNumbers("hide"), corpora.map(() => 0)];
    const { matches, isNarrowed } = currentSelection();
    for (const { corpus } of matches) matching[corpus]++;
    corpora.forEach((_, corpus) => {
      boxes[corpus].checked = !hidden.includes(corpus);
      const isSearched = isNarrowed && (currentLight()?.corpora.includes(corpus) ?? true);
      const among = isSample && ` of ${whole(held[corpus])}`;
      fill(counts[corpus], isSearched && [whole(matching[corpus]), among]);
    });
  });
  const showPair = () => update(onlyCorpora([currentPair().a, currentPair().b]));
  return html(
    "div",
    { id: "legend", class: "row", role: "group", "aria-label": "Corpora to show" },
    boxes.map((box, corpus) => html("label", {}, box, named(corpus), counts[corpus])),
    corpora.length > 2 &&
      html(
        "div",
        { class: "tools" },
        button("All", () => update({ hide: null })),
        button("Only the pair", showPair),
      ),
  );
}
