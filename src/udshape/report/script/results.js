// The list of the selected sentences.
import { isSample, nameOf, sentences } from "report/data.js";
import { aside, button, fill, html, tools } from "report/dom.js";
import { currentSentence, openTree } from "report/drawer.js";
import { named } from "report/markers.js";
import { csvButton, saveButton } from "report/saving.js";
import { currentLight, currentSelection, NO_SEARCH, SELECTION_KEYS } from "report/selection.js";
import { sentenceText } from "report/sentence-text.js";
import { get, refocus, update, watch } from "report/state.js";
import { asConllu } from "report/tree-formats.js";
import { counted, shortened, whole } from "report/wording.js";
import { writingOf } from "report/writing.js";

const AT_A_TIME = 20;

export function results() {
  const [status, list] = [html("p", { id: "status", role: "status" }), html("div", { id: "list" })];
  const listed = () => currentSelection().listed;
  const clear = button("Clear", () => {
    update(get("point") ? { point: null } : { ...NO_SEARCH, lit: null, example: null });
    refocus("map");
  });
  const saving = [
    csvButton("the listed sentences", () => listed().map(record)),
    saveButton("CoNLL-U", "the listed sentences", "conllu", () => asConllu(listed())),
  ];

  watch([...SELECTION_KEYS, "listed", "tree"], () => {
    const selection = currentSelection();
    const shown = listed().slice(0, Math.max(Number(get("listed")) || 0, AT_A_TIME));
    const more = () => update({ listed: shown.length + 2 * AT_A_TIME });
    const items = shown.map((sentence) => item(sentence, selection.marksIn(sentence)));
    clear.hidden = !selection.isNarrowed && !selection.points.length;
    for (const save of saving) save.hidden = !shown.length;
    fill(status, html("b", {}, countOf(listed().length)), described(selection));
    fill(
      list,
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

/** It must not pass for a count in the whole corpora. */
const countOf = (n) =>
  isSample
    ? `${whole(n)} of ${counted(sentences.length, "sampled sentence")}`
    : counted(n, "sentence");

function described({ points }) {
  if (points.length) return " at this point";
  const [light, query] = [currentLight(), get("q").trim()];
  return [
    light && [": ", html("code", {}, light.name)],
    query && [" with “", html("bdi", {}, query), "”"],
  ];
}

function item(sentence, marks) {
  const id = html("bdi", { title: sentence.id }, shortened(sentence.id));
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

const record = (sentence) => ({
  corpus: nameOf(sentence),
  sentence_id: sentence.id,
  document: sentence.document,
  path: sentence.path,
  line: sentence.line,
  text: writingOf(sentence).text,
});
