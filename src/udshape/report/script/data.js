// The page's data, unpacked. contents.py says what they hold.
const text = atob(document.getElementById("data").textContent);
const bytes = new Uint8Array(text.length);
for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
const unzipped = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));

export const data = await new Response(unzipped).json();
export const { corpora } = data;

/** Its columns stay `joined` by tabs until they are asked for: most sentences are never drawn. */
class Sentence {
  #lists = {};

  constructor({ words, tags, relations, ...fields }, number) {
    Object.assign(this, fields);
    this.number = number;
    this.joined = { words, tags, relations };
  }

  #list(column, blank) {
    const joined = this.joined[column];
    this.#lists[column] ??= joined ? joined.split("\t") : this.heads.map(() => blank);
    return this.#lists[column];
  }

  get words() {
    return this.#list("words", "_");
  }

  get tags() {
    return this.#list("tags", "");
  }

  get relations() {
    return this.#list("relations", "");
  }
}

export const sentences = data.sentences.map((fields, number) => new Sentence(fields, number));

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
  pair.otherVersionOf = new Map();
  for (const [a, b] of pair.versions) {
    pair.otherVersionOf.set(sentences[a], sentences[b]).set(sentences[b], sentences[a]);
  }
}

const pairsByKey = new Map(data.pairs.map((pair) => [pair.key, pair]));

export const pairNamed = (key) => pairsByKey.get(key) ?? data.pairs[0];
export const pairOf = (a, b) => pairsByKey.get(`${a}-${b}`) ?? pairsByKey.get(`${b}-${a}`);
export const nameOf = (sentence) => corpora[sentence.corpus].name;
