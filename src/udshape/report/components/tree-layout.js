// Where a tree's words stand. One that is too long for its room is broken into lines, as text is.
import { widthOf } from "components/figure.js";
import { directionOf } from "components/sentence-text.js";

export const [WORD_SIZE, LABEL_SIZE] = [15, 11];
const BETWEEN_WORDS = 16;
const BESIDE_LABEL = 30; // an arc is so much wider than its label
const LEAST_SHRUNK = 0.85; // a tree that nearly fits is shrunk, and stays on one line
const LONGEST_HINT = 12; // letters

export const shown = (name) => (name === "_" ? "" : name);

/** The lines of text under a word's tag. */
export function detailsOf(sentence, place, withFeatures) {
  const { lemma = "", feats = {} } = sentence.rowAt(place) ?? {};
  const features = Object.entries(feats).map((feature) => feature.filter(Boolean).join("="));
  return { lemma, features: withFeatures ? features : [] };
}

/** An arc cannot reach a head on another line, so its label names that head. */
export function labelOf({ words, heads, relations }, word, { first, end }) {
  const [head, relation] = [heads[word] - 1, shown(relations[word])];
  if (head < 0 || (head >= first && head < end)) return relation;
  const letters = [...words[head]];
  const hint = letters.slice(0, LONGEST_HINT).join("") + (letters.length > LONGEST_HINT ? "…" : "");
  // The marks isolate the word, which may be written from the right.
  return `${relation} ${head < first ? "↑" : "↓"} \u2068${hint}\u2069`.trim();
}

/**
 * `lines`, each with its `first` word, its `end` and its words' `centres`. There is room for the
 * words and labels of all the `versions`, so that they can stand one above the other.
 */
export function layoutOf(versions, room, withFeatures) {
  const widths = versions[0].heads.map((_, word) =>
    Math.max(...versions.map((version) => columnWidth(version, word, withFeatures))),
  );
  let lines = broken(versions, widths, Infinity);
  if (lines[0].width * LEAST_SHRUNK > room) {
    // A label that names a head widens its word, and that may push other heads to other lines.
    do lines = broken(versions, widths, room);
    while (widenForLabels(versions, widths, lines));
  }
  const width = Math.max(...lines.map((line) => line.width));
  const isMirrored = directionOf(versions[0]) === "rtl";
  if (isMirrored) for (const line of lines) line.centres = line.centres.map((x) => width - x);
  return { lines, width, isMirrored, withFeatures };
}

function columnWidth(sentence, word, withFeatures) {
  const { lemma, features } = detailsOf(sentence, word, withFeatures);
  const rootLabel = sentence.heads[word] ? "" : sentence.relations[word];
  return Math.max(
    widthOf(sentence.words[word], WORD_SIZE, "bold"),
    ...[sentence.tags[word], rootLabel].map((text) => widthOf(text, LABEL_SIZE, "bold")),
    ...[lemma, ...features].map((text) => widthOf(text, LABEL_SIZE)),
  );
}

function broken(versions, widths, room) {
  const arcs = arcsByRightEnd(versions);
  const lines = [];
  widths.forEach((width, word) => {
    const half = (width + BETWEEN_WORDS) / 2;
    let line = lines.at(-1);
    const within = arcs[word].filter(({ left }) => left >= line.first);
    const forLabels = within.map(({ left, span }) => line.centres[left - line.first] + span);
    let centre = line ? Math.max(line.width + half, ...forLabels) : half;
    if (!line || centre + half > room) {
      [line, centre] = [{ first: word, centres: [] }, half];
      lines.push(line);
    }
    line.centres.push(centre);
    Object.assign(line, { end: word + 1, width: centre + half });
  });
  return lines;
}

/** For each word, the arcs that end there: their `left` end, and the `span` that they need. */
function arcsByRightEnd(versions) {
  const arcs = versions[0].heads.map(() => []);
  for (const { heads, relations } of versions) {
    heads.forEach((head, word) => {
      if (!head) return;
      const span = widthOf(relations[word], LABEL_SIZE, "bold") + BESIDE_LABEL;
      arcs[Math.max(word, head - 1)].push({ left: Math.min(word, head - 1), span });
    });
  }
  return arcs;
}

/** Tells whether any word had to be widened. */
function widenForLabels(versions, widths, lines) {
  let hasGrown = false;
  for (const line of lines) {
    for (const version of versions) {
      headsWithin(version, line).forEach((head, place) => {
        const word = line.first + place;
        const label = head ? 0 : widthOf(labelOf(version, word, line), LABEL_SIZE, "bold");
        hasGrown ||= label > widths[word];
        widths[word] = Math.max(widths[word], label);
      });
    }
  }
  return hasGrown;
}

/** The heads of a line's words, numbered within that line. One on another line is 0. */
export const headsWithin = ({ heads }, { first, end }) =>
  heads.slice(first, end).map((head) => (head > first && head <= end ? head - first : 0));

/** Shorter arcs first, each one level above those that it spans. Roots are above them all. */
export function levelsOf(heads) {
  const span = (word) => Math.abs(heads[word] - 1 - word);
  const dependents = [...heads.keys()].filter((word) => heads[word]);
  const [heights, levels] = [heads.map(() => 0), []];
  for (const word of dependents.sort((a, b) => span(a) - span(b))) {
    const ends = [word, heads[word] - 1].sort((a, b) => a - b);
    levels[word] = Math.max(...heights.slice(...ends)) + 1;
    heights.fill(levels[word], ...ends);
  }
  const top = Math.max(...heights) + 1;
  return heads.map((_, word) => levels[word] ?? top);
}
