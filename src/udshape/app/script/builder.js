// Having a request written from the words of a tree.
import { counted, text } from "app/fields.js";
import { sentencesChosen } from "app/form.js";
import { opener, openPanel } from "app/panel.js";
import { latest, post, wasCancelled } from "app/server.js";
import { aside, button, fill, html, note } from "components/dom.js";
import { Sentence } from "components/sentence.js";
import { treeCard } from "components/tree-card.js";

const TITLE = "Write a request from a tree";
const nextSignal = latest();
const isGiven = ([, value]) => value && value !== "_";

/** What a match could be asked to share with this word. */
function featuresOf({ upos, lemma, form, xpos, feats }) {
  return Object.entries({ upos, lemma, form, ...feats, xpos }).filter(isGiven);
}

function checkbox(label, isChecked, onChange) {
  const box = html("input", { type: "checkbox", onchange: () => onChange(box.checked) });
  box.checked = isChecked;
  return html("label", {}, box, html("bdi", {}, label));
}

/** The tree, a line of boxes for each chosen word, and the request that they make. */
function workbench(sentence, ask, firstWord) {
  const chosen = new Map();
  let keepsOrder = false;
  const [boxes, draft] = [html("div", { class: "chosen" }), html("div", { class: "draft" })];
  const card = treeCard(sentence, { marked: [], onWord: (_, word) => toggle(word) });

  function toggle(word) {
    if (chosen.has(word.id)) {
      chosen.get(word.id).line.remove();
      chosen.delete(word.id);
    } else {
      chosen.set(word.id, choose(word));
      const inOrder = [...chosen].sort(([a], [b]) => a - b);
      fill(
        boxes,
        inOrder.map(([, each]) => each.line),
      );
    }
    write();
  }

  function choose(word) {
    const own = {
      tests: new Set(
        featuresOf(word)
          .slice(0, 1)
          .map(([name]) => name),
      ),
    };
    const test = ([name, value]) =>
      checkbox(`${name}=${value}`, own.tests.has(name), (isOn) => {
        own.tests[isOn ? "add" : "delete"](name);
        write();
      });
    own.name = html("code", {});
    own.relation = checkbox(`relation ${word.deprel}`, true, (isOn) => {
      own.keepsRelation = isOn;
      write();
    });
    const title = html("b", {}, own.name, " ", html("bdi", {}, word.form));
    const group = { class: "boxes", role: "group", "aria-label": word.form };
    own.line = html("div", group, title, own.relation, featuresOf(word).map(test));
    return own;
  }

  /** Unless the user has said otherwise, only the relations between the chosen words count. */
  function described(word) {
    const own = chosen.get(word.id);
    const tests = featuresOf(word).filter(([name]) => own?.tests.has(name));
    return {
      head: word.head,
      relation: word.deprel ?? "",
      tag: word.upos ?? "",
      is_chosen: Boolean(own),
      tests: Object.fromEntries(tests),
      keeps_relation: own?.keepsRelation ?? null,
    };
  }

  const order = checkbox("Keep the words in this order", false, (isOn) => {
    keepsOrder = isOn;
    write();
  });
  order.hidden = true;

  async function write() {
    const signal = nextSignal();
    const found = html("span", { class: "aside" });
    try {
      const body = { words: sentence.rows.map(described), keeps_order: keepsOrder };
      const { request, names, labelled } = await post("draft", body, signal);
      card.mark(Object.keys(names).map(Number), names);
      for (const [id, own] of chosen) {
        fill(own.name, names[id]);
        own.relation.querySelector("input").checked = labelled.includes(id);
      }
      order.hidden = Object.keys(names).length < 2;
      const question = { ...sentencesChosen(), request };
      const use = button("Ask this", () => ask(question), { class: "primary" });
      fill(draft, request && [html("pre", {}, request), html("div", { class: "row" }, use, found)]);
      if (!request) return;
      const { matches } = await post("choices", { question }, signal);
      fill(found, counted(matches, "match", "matches"));
    } catch (error) {
      if (!wasCancelled(error)) draft.append(note(error.message));
    }
  }

  if (firstWord) toggle(firstWord);
  return [card, boxes, html("div", { class: "boxes" }, order), draft];
}

/** It starts from a word that was clicked, or else from some short sentence of the corpora. */
export function showBuilder(ask, sentence = null, word = null) {
  const bench = html("div", {}, sentence && workbench(sentence, ask, word));
  const sought = text("a word");
  sought.input.dir = "auto";
  sought.input.setAttribute("aria-label", "A word that the sentence should have");
  let found = { word: null, sentences: [], next: 0 };

  async function another(event) {
    event?.preventDefault();
    try {
      if (found.word !== sought.get()) {
        const body = { question: sentencesChosen(), word: sought.get() };
        const sentences = await post("sentences", body, nextSignal());
        found = { word: body.word, sentences, next: 0 };
      }
      const record = found.sentences[found.next++ % found.sentences.length];
      fill(
        bench,
        record ? workbench(new Sentence(record), ask) : note("No sentence has this word."),
      );
    } catch (error) {
      if (!wasCancelled(error)) fill(bench, note(error.message));
    }
  }

  const search = html(
    "form",
    { class: "row finder", onsubmit: another },
    html("button", { type: "submit" }, "Another sentence"),
    html("span", { class: "aside" }, "with"),
    sought.input,
  );
  const how = aside("Click the words that matter. Then tick what a match must share with them.");
  openPanel(TITLE, [how, search, bench]);
  if (!sentence) another();
}

export const builderOpener = (ask) => opener("From a tree", TITLE, () => showBuilder(ask));
