// The chosen sentence's tree, at the foot of the window.
import { data, sentences, sentencesAt } from "report/data.js";
import { button, byId, fill, goTo, heading, html } from "report/dom.js";
import { currentPair, currentSelection, SELECTION_KEYS } from "report/selection.js";
import { getNumbers, refocus, update, watch } from "report/state.js";
import { treeCards } from "report/tree-card.js";

let opener = null; // the control that gets the focus back

export const currentSentence = () => sentences[getNumbers("tree")[0]];

export function openTree(sentence) {
  opener = document.activeElement.dataset.key;
  update({ tree: sentence.number });
  byId("drawer").focus({ preventScroll: true });
}

function close() {
  const hadFocus = byId("drawer").contains(document.activeElement);
  update({ tree: null });
  if (hadFocus) refocus(opener ?? "map");
  opener = null;
}

export function showDrawer(drawer) {
  addEventListener("keydown", (event) => event.key === "Escape" && !drawer.hidden && close());
  watch(["tree", ...SELECTION_KEYS], () => {
    const sentence = currentSentence();
    drawer.hidden = !sentence;
    if (!sentence) return fill(drawer);
    const pair = [currentPair(), ...data.pairs].find((each) => each?.otherVersionOf.has(sentence));
    const nAlike = sentencesAt[sentence.point]?.length;
    const listAlike = () => {
      update({ point: sentence.point, listed: null });
      goTo("sentences");
    };
    fill(
      drawer,
      heading(
        "h2",
        "Tree",
        nAlike > 1 && button(`List all ${nAlike} of this shape`, listAlike),
        button("Close", close, { "data-key": "close" }),
      ),
      treeCards(sentence, pair, currentSelection().marksIn),
      origin(sentence),
    );
    drawer.scrollTop = 0;
  });
}

function origin({ path, line, document, comments }) {
  const facts = [["file", path && `${path}, line ${line}`], ["document", document], ...comments];
  const entries = facts
    .filter(([, value]) => value)
    .map(([key, value]) =>
      html("div", {}, html("dt", {}, key), html("dd", {}, html("bdi", {}, value))),
    );
  const summary = html("summary", {}, "Source and comments");
  return entries.length && html("details", { class: "terms" }, summary, html("dl", {}, entries));
}
