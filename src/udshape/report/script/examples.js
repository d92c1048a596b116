// Below an opened row: a tree from each corpus, and buttons to step through the others.
import { aside, button, html } from "components/dom.js";
import { getNumbers, update } from "components/state.js";
import { opener } from "components/table.js";
import { treeCards } from "components/tree-card.js";
import { counted, whole } from "components/wording.js";
import { named } from "report/markers.js";
import { currentLight, currentPair, NO_SEARCH } from "report/selection.js";
import { versionsOf } from "report/sentences.js";

/** The button that opens or closes a row of the table `id`, and lights up its sentences. */
export const lighter = (label, id, key) =>
  opener(label, id, "lit", key, { ...NO_SEARCH, hide: null, tree: null, example: null });

/** `counts`, if known, are the occurrences in each of the two corpora. */
export function examples(counts = []) {
  const [pair, light] = [currentPair(), currentLight()];
  const places = [0, 1].map((side) => getNumbers("example")[side] ?? 0);
  return light.corpora.map((corpus, side) => {
    const found = light.sentences.filter((sentence) => sentence.corpus === corpus);
    const total = counts[side] !== undefined && `${counted(counts[side], "occurrence")}. `;
    if (!found.length) {
      const lack = counts[side] !== 0 && "This page holds no example.";
      return html("div", { class: "example" }, aside(named(corpus), ": ", total, lack));
    }
    const place = places[side] % found.length;
    const step = (label, by) => {
      const example = places.with(side, (place + by + found.length) % found.length).join("-");
      return button(label, () => update({ example }), { "data-key": `example-${side}-${by}` });
    };
    const position = `Sentence ${whole(place + 1)} of ${whole(found.length)} in this page`;
    return html(
      "div",
      { class: "example" },
      html(
        "div",
        { class: "row aside" },
        html("span", {}, named(corpus), ": ", total, position),
        found.length > 1 && html("div", { class: "tools" }, step("Previous", -1), step("Next", 1)),
      ),
      treeCards(versionsOf(found[place], pair), light.marksIn),
    );
  });
}
