// A sentence with an arc from each head to its dependent, and each word's tag below it.
import { svg } from "report/dom.js";
import { box, figure, label, line, tone, widthOf } from "report/figure.js";
import { directionOf } from "report/sentence-text.js";

const [WORD_SIZE, LABEL_SIZE] = [15, 11];
const LEVEL_HEIGHT = 19;
const BETWEEN_WORDS = 18;

const shown = (name) => (name === "_" ? "" : name);

/** Where each word's centre is, so that words and labels have room in all the `versions`. */
export function columnsFor(versions) {
  const needs = versions[0].heads.map(() => ({ room: 0, arcs: [] }));
  for (const { words, tags, relations, heads } of versions) {
    heads.forEach((head, word) => {
      const relation = widthOf(relations[word], LABEL_SIZE, "bold");
      const own = [
        widthOf(words[word], WORD_SIZE, "bold"),
        widthOf(tags[word], LABEL_SIZE, "bold"),
      ];
      needs[word].room = Math.max(needs[word].room, ...own, head ? 0 : relation);
      if (!head) return;
      needs[Math.max(word, head - 1)].arcs.push([Math.min(word, head - 1), relation + 30]);
    });
  }
  const centres = [];
  let edge = 0;
  for (const { room, arcs } of needs) {
    const half = (room + BETWEEN_WORDS) / 2;
    centres.push(Math.max(edge + half, ...arcs.map(([from, span]) => centres[from] + span)));
    edge = centres.at(-1) + half;
  }
  const isMirrored = directionOf(versions[0]) === "rtl";
  return { width: edge, isMirrored, centres: isMirrored ? centres.map((x) => edge - x) : centres };
}

/** Shorter arcs first, each one level above those that it spans. The root's is the highest. */
export function levelsOf(heads) {
  const span = (word) => (heads[word] ? Math.abs(heads[word] - 1 - word) : Infinity);
  const [heights, levels] = [heads.map(() => 0), []];
  for (const word of [...heads.keys()].sort((a, b) => span(a) - span(b))) {
    const ends = heads[word] ? [word, heads[word] - 1].sort((a, b) => a - b) : [0, heads.length];
    levels[word] = Math.max(0, ...heights.slice(...ends)) + 1;
    heights.fill(levels[word], ...ends);
  }
  return levels;
}

/** `marks` are drawn bold. What is `different` in another version is dashed or underlined. */
export function drawTree(sentence, columns, marks, different) {
  const { words, tags, relations, heads } = sentence;
  const { centres, width, isMirrored } = columns;
  const levels = levelsOf(heads);
  const base = Math.max(...levels) * LEVEL_HEIGHT + 12;

  const [arcs, labels] = [[], []];
  heads.forEach((head, word) => {
    const [isMarked, differs] = [marks.arcs.includes(word), different.arcs.includes(word)];
    const colour = tone((differs && "differs") || (isMarked && "marked") || "muted");
    const [to, top] = [centres[word], base - levels[word] * LEVEL_HEIGHT];
    // Higher arcs leave nearer to the head's centre, so that no two stems cross.
    const side = head ? Math.sign(to - centres[head - 1]) : 0;
    const from = head ? centres[head - 1] + side * (2 + 9 / levels[word]) : to;
    const bend = `V${top + 6}q0,-6 ${6 * side},-6H${to - 6 * side}q${6 * side},0 ${6 * side},6`;
    const stem = head ? `M${from.toFixed(1)},${base}${bend}` : `M${to},${top}`;
    const stroke = {
      "stroke-width": isMarked ? 2 : 1.1,
      "stroke-dasharray": differs ? "4 2.5" : null,
    };
    const point = svg("path", { d: `M${to},${base}l-3,-6h6Z`, fill: "currentColor" });
    arcs.push(
      svg("g", { ...colour, "data-arc": word + 1 }, line(`${stem}V${base - 5}`, stroke), point),
    );

    const relation = shown(relations[word]);
    if (!relation) return;
    const [middle, weight] = [(from + to) / 2, isMarked || differs ? "bold" : "normal"];
    const room = widthOf(relation, LABEL_SIZE, weight) + 4;
    labels.push(
      box(middle - room / 2, top - 6, room, 12, tone("paper")),
      label(relation, middle, top + 3.5, {
        ...colour,
        "font-weight": weight,
        "data-is": "relation",
      }),
    );
  });

  const columnsOfText = words.map((text, word) => {
    const [x, isMarked] = [centres[word], marks.words.includes(word)];
    const room = widthOf(text, WORD_SIZE, "bold") + 10;
    const tagStyle = different.tags.includes(word)
      ? { ...tone("differs"), "font-weight": "bold", "text-decoration": "underline" }
      : tone("accent");
    return [
      isMarked && box(x - room / 2, base + 3, room, 21, { ...tone("highlight"), rx: 4 }),
      label(text, x, base + 19, {
        "font-size": WORD_SIZE,
        "font-weight": isMarked ? "bold" : null,
        direction: isMirrored ? "rtl" : null,
        "data-is": "word",
      }),
      label(shown(tags[word]), x, base + 36, { ...tagStyle, "data-is": "tag" }),
    ];
  });
  const attributes = {
    class: isMirrored ? "from-right" : "",
    "aria-label": `The tree of: ${words.join(" ")}`,
    "font-size": LABEL_SIZE,
    "text-anchor": "middle",
  };
  return figure(width, base + 43, attributes, arcs, labels, columnsOfText);
}
