// Searching the sentences. One must have every term of the query, and a phrase in quotes is one.
import { fold } from "report/folding.js";
import { sentences } from "report/sentences.js";

/** The ways to read a term. Unless the user chooses one, it is the first that finds anything. */
export const FIELDS = {
  word: "word",
  lemma: "lemma",
  part: "part of a word",
  id: "sentence id",
  tag: "tag",
  relation: "relation",
};

// These are written without spaces, so a reader cannot know where a treebank cuts words.
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const TERM = /(?<=^| )["“„«「]([^"“”„«»「」]+)["”“»」](?= |$)|\S+/gu;
// A block, an edge, an order or a test of a feature, in Grew's syntax.
const REQUEST =
  /\b(pattern|with|without|global)\s*\{|-\[.*\]->|\w\s*(->|<<|>>)\s*\w|\w\s*\[\s*\w+\s*(=|<>)/;

export const isRequest = (query) => REQUEST.test(query);

// A column is searched as one string, with a tab around each value; a vertical one where the text
// has no space. Each gives that string, and the places in the tree of the value with a number.
const ofTree = (name) => (sentence) => [sentence.joined[name], (number) => [number]];
const ofRows = (name) => (sentence) => [
  sentence.rows.map((row) => row[name]).join("\t"),
  (number) => [sentence.writing.placeOf[number]],
];
const COLUMNS = {
  forms: ofRows("form"),
  lemmas: ofRows("lemma"),
  tags: ofTree("tags"),
  relations: ofTree("relations"),
  id: (sentence) => [sentence.id, () => []],
  unmatched: ({ writing }) => [writing.unmatched.replace(/[\s.,;:!?]+/g, "\t"), () => []],
  tokens({ writing: { tokens, placeOf } }) {
    const before = (token, n) => (n ? (tokens[n - 1].end === token.start ? "\v" : "\t") : "");
    const text = tokens.map((token, n) => before(token, n) + token.form).join("");
    return [text, (number) => tokens[number]?.words.map((word) => placeOf[word]) ?? []];
  },
};
const searched = {};

function columnOf(sentence, { column, isExact }) {
  searched[column + isExact] ??= [];
  const cache = searched[column + isExact];
  if (!cache[sentence.number]) {
    const [text] = COLUMNS[column](sentence);
    cache[sentence.number] = `\t${isExact ? text.normalize("NFC") : fold(text)}\t`;
  }
  return cache[sentence.number];
}

const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** For each column that `field` names, a pattern for the term. A lone * is just that word. */
function patternsFor(typed, field, isExact, isChosen) {
  const term = isExact ? typed.normalize("NFC") : fold(typed);
  const parts = isExact || term === "*" ? [term] : term.split(/\*+/);
  const spelt = (between) =>
    parts
      .map((part) => [...part].map((c) => (c === " " ? "[ \t\v]" : literal(c))).join(between))
      .join("[^\t\v]*");
  const whole = (value) => `[\t\v]${value}(?=[\t\v])`;
  const value = whole(spelt(""));
  // A file may not say that `do` and `n't` were written as one.
  const mayBeCut = !isExact && (/\p{L}['-]\p{L}/u.test(term) || UNSPACED.test(term));
  const written = spelt(mayBeCut ? "[\t\v]?" : "\v?");
  const patterns = {
    word: { tokens: whole(written), forms: value, unmatched: whole(written) },
    lemma: { lemmas: value },
    part: isChosen || UNSPACED.test(term) ? { tokens: written } : {},
    id: { id: isChosen && !isExact ? spelt("") : value },
    tag: { tags: value },
    relation: { relations: isExact ? value : `\t${spelt("")}(?=[\t:])` }, // obl finds obl:tmod
  };
  return Object.entries(patterns[field]).map(([column, pattern]) => ({
    column,
    isExact,
    pattern: new RegExp(pattern, "g"),
  }));
}

/** The places of the words that a pattern's matches touch. */
function placesOf(sentence, each) {
  const [text, places] = [columnOf(sentence, each), []];
  const [, placesAt] = COLUMNS[each.column](sentence);
  const valueAt = (index) => text.slice(0, index + 1).split(/[\t\v]/).length - 2;
  for (const match of text.matchAll(each.pattern)) {
    const last = valueAt(match.index + match[0].length - 1);
    for (let value = valueAt(match.index); value <= last; value++) places.push(...placesAt(value));
  }
  return places.filter((place) => place >= 0);
}

/** A term as it is read in one field, with the sentences that are `found` so. */
function reading(term, field, isExact, isChosen) {
  const patterns = patternsFor(term, field, isExact, isChosen);
  const occurs = (sentence) =>
    patterns.some((each) => columnOf(sentence, each).search(each.pattern) >= 0);
  return { term, field, patterns, found: new Set(sentences.filter(occurs)) };
}

/** The reading that is taken, and the `others` that find something. AUX is a tag, and aux a word. */
function bestReading(term, isExact) {
  const readings = Object.keys(FIELDS).map((field) => reading(term, field, isExact, false));
  const useful = readings.filter(({ found }) => found.size);
  const isTag = ({ field, found }) =>
    field === "tag" && /^\p{Lu}{2}/u.test(term) && [...found][0].tags.includes(term);
  const mayBeTaken = ({ field }) => !isExact || !["lemma", "part"].includes(field);
  const best = useful.find(isTag) ?? useful.find(mayBeTaken) ?? readings[0];
  const adds = ({ found }) => [...found].some((sentence) => !best.found.has(sentence));
  return { ...best, others: useful.filter(adds) };
}

/** The `readings` of its terms, whether a sentence `fits`, and the `marksIn` it; or null. */
export function searchFor(query, field, isExact) {
  const text = query.trim().replace(/\s+/g, " ");
  if (!fold(text) || isRequest(text)) return null;
  const read = (term) =>
    Object.hasOwn(FIELDS, field) ? reading(term, field, isExact, true) : bestReading(term, isExact);
  const terms = [...text.matchAll(TERM)].map(([term, phrase]) => phrase?.trim() || term);
  let readings = (isExact && terms.length > 1 ? [text] : terms).map(read);
  // Ids, and in some treebanks words, may hold spaces.
  if (readings.some(({ found }) => !found.size) && terms.length > 1 && read(text).found.size) {
    readings = [read(text)];
  }
  const all = readings.flatMap(({ patterns }) => patterns);
  const ofRelations = all.filter(({ column }) => column === "relations");
  return {
    readings,
    fits: (sentence) => readings.every(({ found }) => found.has(sentence)),
    marksIn: (sentence) => ({
      words: all.flatMap((each) => placesOf(sentence, each)),
      arcs: ofRelations.flatMap((each) => placesOf(sentence, each)),
    }),
  };
}
