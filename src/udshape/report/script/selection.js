// What the state of the view selects. The map, the list and the trees all read it from here.

import { get, getNumbers } from "components/state.js";
import { corpora, data } from "report/data.js";
import { findConfusion, findConstruction, findDifferences, findShape } from "report/matching.js";
import { searchFor } from "report/search.js";
import { pairNamed, sentences, sentencesAt } from "report/sentences.js";

export const SELECTION_KEYS = ["pair", "lit", "q", "in", "exact", "hide", "point"];
export const NO_SEARCH = { q: null, point: null, listed: null };
const SHORTEST_EXAMPLE = 6; // words; shorter sentences are mostly fragments

export const currentPair = () => pairNamed(get("pair"));

/** The change of state that hides all other corpora. */
export const onlyCorpora = (shown) => ({
  hide: [...corpora.keys()].filter((corpus) => !shown.includes(corpus)).join("-"),
});

/** Computes anew only when one of the keys has changed. */
function remembered(keys, compute) {
  let [last, result] = [null, null];
  return () => {
    const now = JSON.stringify(keys.map(get));
    if (now !== last) [last, result] = [now, compute()];
    return result;
  };
}

/** What `lit` names in a pair: its `name`, the `corpora` to look in, and how to `find` it. */
function lightOf(pair) {
  const [kind, number] = get("lit").split("-");
  const [shape, confusion] = [pair.shapes[number], pair.confusions[number]];
  const construction = data.constructions[number];
  const inBothVersions = (find) => (sentence) => {
    const otherVersion = pair.otherVersionOf.get(sentence);
    if (!otherVersion) return null;
    return sentence.corpus === pair.a ? find(sentence, otherVersion) : find(otherVersion, sentence);
  };
  const [both, second] = [[pair.a, pair.b], [pair.b]];
  if (kind === "construction" && construction?.edges) {
    const find = (sentence) => findConstruction(sentence, construction, pair);
    return { name: construction.pattern, corpora: both, find };
  }
  if (kind === "shape" && shape?.counts) {
    return { name: shape.description, corpora: both, find: (s) => findShape(s, shape) };
  }
  if (kind === "confusion" && confusion?.count) {
    const find = inBothVersions((gold, parsed) => findConfusion(gold, parsed, confusion));
    return { name: `${confusion.gold} became ${confusion.parsed}`, corpora: second, find };
  }
  if (kind === "differences") {
    return { name: "Trees that differ", corpora: second, find: inBothVersions(findDifferences) };
  }
  return null;
}

/** The lit thing with its `sentences`, the best examples first; or null. */
export const currentLight = remembered(["pair", "lit"], () => {
  const pair = currentPair();
  const light = pair && lightOf(pair);
  if (!light) return null;
  const isMatch = (sentence) => light.corpora.includes(sentence.corpus) && light.find(sentence);
  const found = new Set(sentences.filter(isMatch));
  // Of paired sentences, those whose other version lacks the thing show what changed.
  const rank = (sentence) => {
    const { length } = sentence.heads;
    const isUnchanged = found.has(pair.otherVersionOf.get(sentence));
    return (isUnchanged ? 1e6 : 0) + (length < SHORTEST_EXAMPLE ? 30 - length : length);
  };
  const ranked = [...found]
    .map((sentence) => [rank(sentence), sentence])
    .sort((a, b) => a[0] - b[0]);
  const marksIn = (s) => (s.corpus === pair.a || s.corpus === pair.b ? light.find(s) : null);
  return { ...light, sentences: ranked.map(([, sentence]) => sentence), marksIn };
});

const currentMatches = remembered(["pair", "lit", "q", "in", "exact"], () => {
  const [light, search] = [currentLight(), searchFor(get("q"), get("in"), Boolean(get("exact")))];
  const candidates = light?.sentences ?? sentences;
  const marksIn = (sentence) => {
    const found = [light?.marksIn(sentence), search?.marksIn(sentence)].filter(Boolean);
    return { words: found.flatMap((f) => f.words), arcs: found.flatMap((f) => f.arcs) };
  };
  const matches = search ? candidates.filter(search.fits) : candidates;
  return {
    matches,
    isNarrowed: Boolean(light || search),
    marksIn,
    readings: search?.readings ?? [],
  };
});

/**
 * `matches` fit the search and the lit thing, and `shown` are those whose corpus is not hidden.
 * `listed` are the same, unless `points` of the map are chosen: then they are all that lie there.
 */
export const currentSelection = remembered(SELECTION_KEYS, () => {
  const found = currentMatches();
  const hidden = new Set(getNumbers("hide"));
  const isVisible = (sentence) => !hidden.has(sentence.corpus);
  const points = getNumbers("point").filter((point) => point < sentencesAt.length);
  const shown = found.matches.filter(isVisible);
  const atPoints = points.flatMap((point) => sentencesAt[point]).filter(isVisible);
  return { ...found, isVisible, points, shown, listed: points.length ? atPoints : shown };
});
