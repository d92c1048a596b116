// The list of the selected sentences.

import { aside, button, fill, html, link, notice, tools } from "components/dom.js";
import { isOnPaper, PAPER } from "components/paper.js";
import { csvButton, saveButton } from "components/saving.js";
import { sentenceRecord } from "components/sentence.js";
import { sentenceText } from "components/sentence-text.js";
import { get, refocus, update, watch } from "components/state.js";
import { asConllu } from "components/tree-formats.js";
import { counted, whole } from "components/wording.js";
import { data } from "report/data.js";
import { currentSentence, openTree } from "report/drawer.js";
import { named } from "report/markers.js";
import { FIELDS, isRequest } from "report/search.js";
import { currentLight, currentSelection, NO_SEARCH, SELECTION_KEYS } from "report/selection.js";
import { isSample, sentences } from "report/sentences.js";

const AT_A_TIME = 20;

const listed = () => currentSelection().listed;
const name = () => ["Sentences", currentLight()?.name, get("q"), "of", data.subject].join(" ");

export function results() {
  const [status, list] = [html("p", { id: "status", role: "status" }), html("div", { id: "list" })];
  const saving = html("span", { class: "tools" });
  const clear = button("Clear", () => {
    update(get("point") ? { point: null } : { ...NO_SEARCH, in: null, lit: null, example: null });
    refocus("map");
  });

  watch([...SELECTION_KEYS, "listed", "tree", PAPER], () => {
    const selection = currentSelection();
    const isChosen = selection.isNarrowed || selection.points.length > 0;
    clear.hidden = !isChosen && !get("q");
    if (isRequest(get("q")) && !selection.points.length) {
      fill(status, html("b", {}, "This page cannot answer a new request."));
      fill(saving);
      return fill(list, howToAsk());
    }
    // Paper gets all that were chosen, but not the whole sample.
    const wanted = isOnPaper() && isChosen ? Infinity : Number(get("listed")) || 0;
    const shown = listed().slice(0, Math.max(wanted, AT_A_TIME));
    const more = () => update({ listed: shown.length + 2 * AT_A_TIME });
    const items = shown.map((sentence) => item(sentence, selection.marksIn(sentence)));
    fill(status, html("b", {}, countOf(listed().length)), described(selection));
    fill(saving, shown.length && saveButtons());
    fill(
      list,
      otherReadings(selection),
      html("ol", {}, items),
      shown.length < listed().length &&
        aside(
          `The first ${whole(shown.length)}. `,
          button("Show more", more, { class: "controls", "data-key": "listed" }),
        ),
    );
  });
  watch(SELECTION_KEYS, () => list.scrollTo(0, 0));
  const top = html("div", { class: "row heading" }, status, tools(clear, saving));
  return html("div", { id: "results" }, top, list);
}

const saveButtons = () => [
  csvButton(name(), () => listed().map(sentenceRecord)),
  saveButton("CoNLL-U", name(), "conllu", () => asConllu(listed())),
];

const howToAsk = () =>
  notice(
    "A request in Grew's syntax needs the whole corpus. With the corpus at hand, run " +
      "`udshape serve FILE...` and type the request there. To have it counted in a page like " +
      "this, give it to `udshape report` as `--request`.",
  );

/** It must not pass for a count in the whole corpora. */
const countOf = (n) =>
  isSample && n < sentences.length
    ? `${whole(n)} of ${counted(sentences.length, "sampled sentence")}`
    : counted(n, isSample ? "sampled sentence" : "sentence");

function described({ points, readings }) {
  if (points.length) return " at this point";
  const light = currentLight();
  const terms = readings.map(({ term, field }, place) => {
    const kind = field === "word" && term.includes(" ") ? "phrase" : FIELDS[field];
    const said =
      field === "part"
        ? ["“", html("bdi", {}, term), `” as ${kind}`]
        : [`the ${kind} “`, html("bdi", {}, term), "”"];
    return [place ? " and " : " with ", said];
  });
  return [light && [": ", html("code", {}, light.name)], terms];
}

/** What else a single term could have meant. */
function otherReadings({ points, readings, isVisible }) {
  const others = (!points.length && readings.length === 1 && readings[0].others) || [];
  const candidates = (currentLight()?.sentences ?? sentences).filter(isVisible);
  const links = others.map(({ field, found }, place) => {
    const n = candidates.filter((sentence) => found.has(sentence)).length;
    const choose = () => update({ in: field, listed: null });
    return [place > 0 && ", ", link(`${FIELDS[field]} (${whole(n)})`, choose)];
  });
  return (
    links.length > 0 && html("p", { id: "readings", class: "aside" }, "Also found as: ", links)
  );
}

function item(sentence, marks) {
  const id = html("bdi", {}, sentence.id);
  const content = [
    html("span", { class: "aside" }, named(sentence.corpus), " ", id),
    sentenceText(sentence, marks.words),
  ];
  const attributes = {
    "aria-current": sentence === currentSentence(),
    "data-key": `sentence-${sentence.number}`,
  };
  return html(
    "li",
    {},
    button(content, () => openTree(sentence), attributes),
  );
}
