// Finding things in one sentence. Each finder gives the marks to draw, or null for no match:
// the places, from 0, of the `words` and of the dependents whose `arcs` belong to the match.
import { areAligned, differences } from "components/versions.js";

const marks = (words, arcs = []) => (words.length ? { words, arcs } : null);

/** `obl:tmod` is `obl`. */
function withoutSubtype(relation) {
  const colon = relation.indexOf(":");
  return colon > 0 ? relation.slice(0, colon) : relation;
}

function placesWhere(values, holds) {
  const places = [];
  for (let place = 0; place < values.length; place++) {
    if (holds(values[place], place)) places.push(place);
  }
  return places;
}

/** Where one corpus of the pair lacks tags or relations, constructions go without them. */
export function findConstruction(sentence, { edges, chain }, pair) {
  if (!edges.every((edge) => sentence.joined.relations.includes(edge.relation))) return null;
  const { heads, tags, relations } = sentence;
  const dependentsOf = (edge) =>
    placesWhere(
      heads,
      (head, word) =>
        head > 0 &&
        word < head === edge.before &&
        (!pair.has_tags || (tags[word] === edge.dependent && tags[head - 1] === edge.head)) &&
        (!pair.has_relations || withoutSubtype(relations[word]) === edge.relation),
    );
  let arcs = dependentsOf(edges[0]);
  if (arcs.length && edges[1]) {
    const seconds = dependentsOf(edges[1]);
    const areJoined = (a, b) => (chain ? heads[b] - 1 === a : heads[a] === heads[b] && a < b);
    arcs = [
      ...arcs.filter((a) => seconds.some((b) => areJoined(a, b))),
      ...seconds.filter((b) => arcs.some((a) => areJoined(a, b))),
    ];
  }
  return marks([...arcs, ...arcs.map((word) => heads[word] - 1)], arcs);
}

export function findShape({ heads }, { counts, before, after }) {
  const governors = new Set(heads);
  const isCounted = (word) => heads[word] > 0 && (counts !== "phrases" || governors.has(word + 1));
  const counted = placesWhere(heads, (_, word) => isCounted(word));
  const sides = heads.map(() => [0, 0]);
  for (const word of counted) sides[heads[word] - 1][word < heads[word] ? 0 : 1]++;
  const words = placesWhere(sides, (found) => found[0] === before && found[1] === after);
  const arcs = counted.filter((word) => words.includes(heads[word] - 1));
  return marks(words, arcs);
}

export function findConfusion(gold, parsed, confusion) {
  if (!areAligned(gold, parsed)) return null;
  const words = placesWhere(
    gold.relations,
    (relation, word) =>
      withoutSubtype(relation) === confusion.gold &&
      withoutSubtype(parsed.relations[word]) === confusion.parsed,
  );
  return marks(words, words);
}

export function findDifferences(a, b) {
  const { arcs, tags } = differences(a, b);
  return areAligned(a, b) ? marks([...arcs, ...tags]) : { words: [], arcs: [] };
}
