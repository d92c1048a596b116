// A tree with its source, its buttons and the sentences around it. Two versions stand together.
import { toggle } from "components/controls.js";
import { aside, fill, glossary, html, ruler, scrolling, tools } from "components/dom.js";
import { isOnPaper, PAPER, PAPER_WIDTH } from "components/paper.js";
import { saveButton, svgButton } from "components/saving.js";
import { directionOf, sentenceText } from "components/sentence-text.js";
import { get, watch } from "components/state.js";
import { drawTree } from "components/tree.js";
import { asConllu, asTikz } from "components/tree-formats.js";
import { layoutOf } from "components/tree-layout.js";
import { areAligned, differences } from "components/versions.js";

const NOTHING = { words: [], arcs: [], tags: [] };
const [FEATURES, ONE_LINE] = ["tree-features", "tree-line"];

let lastRoom = PAPER_WIDTH; // a guess, for a tree that is not yet on the page

/**
 * `marked` are ids of words, and `names` has a name for some of them. `onWord` gets the sentence and
 * the row of a word that is chosen. The card's `mark(marked, names)` changes the marks in place.
 */
export function treeCard(sentence, { marked = [], names = {}, onWord } = {}) {
  let marks = marksOn(sentence, marked, names);
  const card = treeCards([sentence], () => marks, onWord);
  card.mark = (ids, newNames = {}) => {
    marks = marksOn(sentence, ids, newNames);
    card.redraw();
  };
  return card;
}

/** An arc is marked if both its ends are. */
export function marksOn(sentence, ids, names = {}) {
  const words = sentence.placesOf(ids);
  const named = Object.entries(names).map(([id, name]) => [sentence.placesOf([id])[0], name]);
  const arcs = words.filter((word) => words.includes(sentence.heads[word] - 1));
  return { words, arcs, names: Object.fromEntries(named) };
}

/** One sentence, or two `versions` of it. `marksIn` gives a version's marks, or null. */
export function treeCards(versions, marksIn, onWord) {
  const isAligned = versions.length < 2 || areAligned(...versions);
  const different = versions.length < 2 ? NOTHING : differences(...versions);
  const marksOf = (version) => marksIn(version) ?? NOTHING;
  const frames = versions.map((version) => scrolling(nameOf(version)));
  const hint = aside("An arc from another line names its head, after ↑ or ↓.");
  let room = lastRoom;

  function redraw() {
    const width = isOnPaper() ? PAPER_WIDTH : get(ONE_LINE) ? Infinity : room;
    versions.forEach((version, place) => {
      const layout = layoutOf(isAligned ? versions : [version], width, Boolean(get(FEATURES)));
      const tree = drawTree(version, layout, marksOf(version), different);
      hint.hidden = layout.lines.length < 2;
      frames[place].classList.toggle("fitted", width < Infinity);
      const focused = frames[place].querySelector("[data-word]:focus")?.dataset.word;
      fill(frames[place], tree);
      if (onWord) offerWords(tree, version, onWord, focused);
    });
    const subjects = [marksOf(versions[0]).words, different.arcs, different.tags];
    if (width === Infinity) openAt(frames[0], subjects.find((words) => words.length) ?? [0]);
  }

  const onWidth = (width) => {
    room = lastRoom = width;
    redraw();
  };
  const cards = html(
    "div",
    { class: "trees" },
    ruler(onWidth),
    versions.map((version, place) => {
      const tikz = () => asTikz(version, marksOf(version), different);
      return html(
        "figure",
        { class: "tree" },
        caption(version, frames[place], tikz, place === 0 && switches(versions)),
        frames[place],
      );
    }),
    hint,
    versions.length > 1 && aside(verdict(different, isAligned)),
    context(versions[0], marksOf(versions[0]).words),
    source(versions[0]),
  );
  if (versions.length > 1 && isAligned) scrollTogether(frames);
  watch([FEATURES, ONE_LINE, PAPER], redraw, cards);
  return Object.assign(cards, { redraw });
}

/** Ids may come again in another file, so the line is part of the name. */
const nameOf = ({ corpusName, id, line }) => `${corpusName} ${id}${line ? ` line ${line}` : ""}`;

function caption(sentence, frame, tikz, controls) {
  const name = nameOf(sentence);
  return html(
    "figcaption",
    { class: "row" },
    html("span", {}, sentence.corpusLabel(), " ", html("bdi", { class: "aside" }, sentence.id)),
    controls,
    tools(
      svgButton(name, () => frame.firstChild),
      saveButton("CoNLL-U", name, "conllu", () => asConllu([sentence])),
      saveButton("TikZ", name, "tex", tikz),
    ),
  );
}

function switches(versions) {
  const hasFeatures = (version) => version.rows.some((row) => Object.keys(row.feats).length);
  return html(
    "span",
    { class: "row controls" },
    versions.some(hasFeatures) && toggle(FEATURES, "Features"),
    toggle(ONE_LINE, "On one line"),
  );
}

function verdict({ arcs, tags }, isAligned) {
  if (!isAligned) return "The two versions have different words.";
  if (!arcs.length && !tags.length) return "The two versions have the same arcs and tags.";
  return "Dashed arcs and underlined tags differ between the two versions.";
}

function context(sentence, marked) {
  const neighbour = (text) => text && html("bdi", { class: "neighbour" }, text);
  const text = [neighbour(sentence.before), " ", sentenceText(sentence, marked), " "];
  const attributes = { class: "context", dir: directionOf(sentence) };
  return html("p", attributes, text, neighbour(sentence.after));
}

function source({ path, line, document, comments }) {
  const facts = [["file", path && `${path}, line ${line}`], ["document", document], ...comments];
  const known = facts.filter(([, value]) => value);
  return glossary(
    known.map(([key, value]) => [key, html("bdi", {}, value)]),
    "Source and comments",
  );
}

/** The words are one stop for the Tab key, and the arrows move among them. */
function offerWords(tree, sentence, onWord, focused) {
  const words = [...tree.querySelectorAll("[data-word]")];
  const forward = directionOf(sentence) === "rtl" ? -1 : 1;
  const steps = { ArrowRight: forward, ArrowLeft: -forward };
  const makeStop = (stop) => {
    for (const word of words) word.setAttribute("tabindex", word === stop ? 0 : -1);
  };
  tree.setAttribute("role", "group");
  words.forEach((word, place) => {
    const choose = () => onWord(sentence, sentence.rowAt(place));
    word.setAttribute("role", "button");
    word.addEventListener("click", choose);
    word.addEventListener("focus", () => makeStop(word));
    word.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") choose();
      else if (event.key in steps) words[place + steps[event.key]]?.focus();
      else return;
      event.preventDefault();
    });
  });
  makeStop(words[focused ?? 0]);
  words[focused]?.focus({ preventScroll: true });
}

/** A tree on one line opens at the first of these words, and never above them. */
function openAt(frame, words) {
  const word = frame.querySelector(`[data-word="${Math.min(...words)}"]`).getBoundingClientRect();
  const { left, width } = frame.getBoundingClientRect();
  frame.scrollLeft += word.left + word.width / 2 - (left + width / 2);
  frame.scrollTop = frame.scrollHeight;
}

function scrollTogether(frames) {
  frames.forEach((frame, place) => {
    frame.addEventListener("scroll", () => {
      const other = frames[1 - place];
      if (Math.abs(other.scrollLeft - frame.scrollLeft) >= 1) other.scrollLeft = frame.scrollLeft;
    });
  });
}
