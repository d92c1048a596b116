// A tree with its source and its buttons. Two versions of a sentence stand one above the other.
import { nameOf } from "report/data.js";
import { aside, html, scrolling, tools } from "report/dom.js";
import { named } from "report/markers.js";
import { areAligned, differences } from "report/matching.js";
import { saveButton, svgButton } from "report/saving.js";
import { columnsFor, drawTree } from "report/tree.js";
import { asConllu, asTikz } from "report/tree-formats.js";

const NOTHING = { words: [], arcs: [], tags: [] };

/** With its other version, if `pair` has one. `marksIn` gives a sentence's marks. */
export function treeCards(sentence, pair, marksIn) {
  const otherVersion = pair?.otherVersionOf.get(sentence);
  const versions = otherVersion
    ? [sentence, otherVersion].sort((a, b) => a.corpus - b.corpus)
    : [sentence];
  const different = otherVersion ? differences(sentence, otherVersion) : NOTHING;
  const isAligned = !otherVersion || areAligned(sentence, otherVersion);
  const marked = marksIn(sentence)?.words ?? [];
  const subject = [marked, different.arcs, different.tags].find((words) => words.length) ?? [];

  const cards = versions.map((version) => {
    const columns = columnsFor(isAligned ? versions : [version]);
    const made = card(version, columns, marksIn(version) ?? NOTHING, different);
    openAt(made.querySelector(".scrolls"), columns, isAligned ? subject : []);
    return made;
  });
  if (!otherVersion) return cards;
  if (isAligned) scrollTogether(cards.map((made) => made.querySelector(".scrolls")));
  return html("div", { class: "versions" }, cards, aside(verdict(different, isAligned)));
}

function verdict({ arcs, tags }, isAligned) {
  if (!isAligned) return "Without their punctuation, the two versions have different words.";
  if (!arcs.length && !tags.length) return "The two versions are the same.";
  return "Dashed arcs and underlined tags differ between the two versions.";
}

function card(sentence, columns, marks, different) {
  const title = `${nameOf(sentence)} ${sentence.id}`;
  const tree = drawTree(sentence, columns, marks, different);
  const caption = html(
    "figcaption",
    { class: "row" },
    html("span", {}, named(sentence.corpus), " ", html("bdi", { class: "aside" }, sentence.id)),
    tools(
      svgButton(title, () => tree),
      saveButton("CoNLL-U", title, "conllu", () => asConllu([sentence])),
      saveButton("TikZ", title, "tex", () => asTikz(sentence, marks, different)),
    ),
  );
  return html("figure", { class: "tree" }, caption, scrolling(title, tree));
}

/** A long tree opens at the first of these words, or else where reading starts; never above them. */
function openAt(frame, { centres, width, isMirrored }, words) {
  const observer = new ResizeObserver(() => {
    observer.disconnect();
    const start = isMirrored ? width : 0;
    const x = words.length ? centres[Math.min(...words)] : start;
    const isNearStart = Math.abs(x - start) < frame.clientWidth / 2;
    frame.scrollLeft = (isNearStart ? start : x) - frame.clientWidth * (isMirrored ? 0.7 : 0.3);
    frame.scrollTop = frame.scrollHeight;
  });
  observer.observe(frame); // it fires once the frame is on the page and has a size
}

function scrollTogether(frames) {
  frames.forEach((frame, place) => {
    frame.addEventListener("scroll", () => {
      const other = frames[1 - place];
      if (Math.abs(other.scrollLeft - frame.scrollLeft) >= 1) other.scrollLeft = frame.scrollLeft;
    });
  });
}
