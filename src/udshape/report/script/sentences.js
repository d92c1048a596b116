// The sentences that the page holds, and the pairs of corpora with their versions of them.
import { Sentence } from "components/sentence.js";
import { corpora, data } from "report/data.js";
import { named } from "report/markers.js";

class MappedSentence extends Sentence {
  corpusLabel() {
    return named(this.corpus);
  }
}

export const sentences = data.sentences.map(
  (fields, number) => new MappedSentence({ ...fields, number }),
);

// For each corpus, how many of its sentences the page holds.
export const held = corpora.map(() => 0);
for (const { corpus } of sentences) held[corpus]++;
export const isSample = corpora.some((corpus, number) => held[number] < corpus.sentences);

// For each point of the map, its sentences: those of one shape share a point.
export const sentencesAt = data.points.map(() => []);
for (const sentence of sentences) sentencesAt[sentence.point]?.push(sentence);

for (const pair of data.pairs) {
  pair.key = `${pair.a}-${pair.b}`;
  pair.names = [corpora[pair.a].name, corpora[pair.b].name];
  pair.title = pair.names.toReversed().join(" against ");
  pair.otherVersionOf = new Map();
  for (const [a, b] of pair.versions) {
    pair.otherVersionOf.set(sentences[a], sentences[b]).set(sentences[b], sentences[a]);
  }
}

const pairsByKey = new Map(data.pairs.map((pair) => [pair.key, pair]));

export const pairNamed = (key) => pairsByKey.get(key) ?? data.pairs[0];
export const pairOf = (a, b) => pairsByKey.get(`${a}-${b}`) ?? pairsByKey.get(`${b}-${a}`);

/** The sentence alone or, if the pair has another version of it, both in their corpora's order. */
export const versionsOf = (sentence, pair) =>
  [sentence, pair?.otherVersionOf.get(sentence)]
    .filter(Boolean)
    .sort((a, b) => a.corpus - b.corpus);
