// A sentence with an arc from each head to its dependent, and each word's tag and lemma below it.
import { svg } from "components/dom.js";
import { box, figure, label, line, tone, widthOf } from "components/figure.js";
import {
  detailsOf,
  headsWithin,
  LABEL_SIZE,
  labelOf,
  levelsOf,
  shown,
  WORD_SIZE,
} from "components/tree-layout.js";

const [LEVEL_HEIGHT, TEXT_HEIGHT, BETWEEN_LINES] = [19, 14, 10];
const [TO_WORD, TO_TAG] = [19, 36]; // from the foot of the arcs

/**
 * `marks` has the `words` and `arcs` to draw bold, and may have `names` for words, by their places.
 * What is `different` in another version is dashed or underlined.
 */
export function drawTree(sentence, layout, marks, different) {
  const hasLemmas = sentence.rows.some((row) => row.lemma);
  const hasNames = Object.keys(marks.names ?? {}).length > 0;
  const tree = { sentence, layout, marks, different, hasLemmas, hasNames };
  let bottom = 0;
  const lines = layout.lines.map((words) => {
    const heads = headsWithin(sentence, words);
    const levels = levelsOf(heads);
    const base = bottom + Math.max(...levels) * LEVEL_HEIGHT + 12;
    const arcs = heads.map((head, place) => arc(tree, words, place, head, levels[place], base));
    const columns = words.centres.map((x, place) => column(tree, words.first + place, x, base));
    bottom = Math.max(...columns.map((each) => each.bottom)) + BETWEEN_LINES;
    // Labels come after all the arcs, to cover any that runs through them.
    const labels = arcs.map((each) => each.label);
    return [arcs.map((each) => each.drawn), labels, columns.map((each) => each.drawn)];
  });
  const attributes = {
    class: layout.isMirrored ? "from-right" : "",
    "aria-label": `The tree of: ${sentence.words.join(" ")}`,
    "font-size": LABEL_SIZE,
    "text-anchor": "middle",
  };
  return figure(layout.width, bottom, attributes, lines);
}

/** `place` and `head` are within the line of `words`. Without a head, the arc comes from above. */
function arc({ sentence, marks, different }, words, place, head, level, base) {
  const word = words.first + place;
  const [isMarked, differs] = [marks.arcs.includes(word), different.arcs.includes(word)];
  const colour = tone((differs && "differs") || (isMarked && "marked") || "muted");
  const [to, top] = [words.centres[place], base - level * LEVEL_HEIGHT];
  // Higher arcs leave nearer to the head's centre, so that no two stems cross.
  const side = head ? Math.sign(to - words.centres[head - 1]) : 0;
  const from = head ? words.centres[head - 1] + side * (2 + 9 / level) : to;
  const bend = `V${top + 6}q0,-6 ${6 * side},-6H${to - 6 * side}q${6 * side},0 ${6 * side},6`;
  const stem = head ? `M${from.toFixed(1)},${base}${bend}` : `M${to},${top}`;
  const stroke = {
    "stroke-width": isMarked ? 2 : 1.1,
    "stroke-dasharray": differs ? "4 2.5" : null,
  };
  const point = svg("path", { d: `M${to},${base}l-3,-6h6Z`, fill: "currentColor" });
  const drawn = svg("g", colour, line(`${stem}V${base - 5}`, stroke), point);

  const text = labelOf(sentence, word, words);
  if (!text) return { drawn, label: [] };
  const [middle, weight] = [(from + to) / 2, isMarked || differs ? "bold" : "normal"];
  const room = widthOf(text, LABEL_SIZE, weight) + 4;
  const style = { ...colour, "font-weight": weight, "data-is": "relation" };
  const ground = box(middle - room / 2, top - 6, room, 12, tone("paper"));
  return { drawn, label: [ground, label(text, middle, top + 3.5, style)] };
}

function column({ sentence, layout, marks, different, hasLemmas, hasNames }, word, x, base) {
  const [text, isMarked] = [sentence.words[word], marks.words.includes(word)];
  const direction = layout.isMirrored ? "rtl" : null;
  const tagStyle = different.tags.includes(word)
    ? { ...tone("differs"), "font-weight": "bold", "text-decoration": "underline" }
    : tone("accent");
  const { lemma, features } = detailsOf(sentence, word, layout.withFeatures);
  const below = [
    [shown(sentence.tags[word]), { ...tagStyle, "data-is": "tag" }],
    hasLemmas && [lemma, { direction, "data-is": "lemma" }],
    hasNames && [marks.names[word], { ...tone("marked"), "font-weight": "bold" }],
    ...features.map((feature) => [feature, { ...tone("muted"), "data-is": "feature" }]),
  ].filter(Boolean);
  const room = widthOf(text, WORD_SIZE, "bold") + 10;
  const ground = { ...tone("highlight"), rx: 4, "fill-opacity": isMarked ? 1 : 0 };
  const drawn = svg(
    "g",
    { "data-word": word },
    svg("title", {}, tipOf(sentence, word)),
    box(x - room / 2, base + 3, room, 21, ground),
    label(text, x, base + TO_WORD, {
      "font-size": WORD_SIZE,
      "font-weight": isMarked ? "bold" : null,
      direction,
      "data-is": "word",
    }),
    below.map(([each, style], row) => label(each, x, base + TO_TAG + row * TEXT_HEIGHT, style)),
  );
  return { drawn, bottom: base + TO_TAG + (below.length - 1) * TEXT_HEIGHT };
}

function tipOf(sentence, word) {
  const { id, head, xpos } = sentence.rowAt(word) ?? {};
  const { lemma, features } = detailsOf(sentence, word, true);
  const facts = [`word ${id}, head ${head}`, lemma && `lemma ${lemma}`, xpos && `XPOS ${xpos}`];
  return [...facts, ...features].filter(Boolean).join("\n");
}
