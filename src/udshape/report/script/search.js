// Searching the sentences. One must have every term of the query, or if it is exact, the phrase.
import { fold } from "report/folding.js";
import { writingOf } from "report/writing.js";

export const FIELDS = [
  ["", "Anywhere"],
  ["word", "Word"],
  ["lemma", "Lemma"],
  ["id", "Sentence id"],
  ["tag", "Tag"],
  ["relation", "Relation"],
];

// These are written without spaces, so a reader cannot know where a treebank cuts words.
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

// A column is searched as one string, with a tab around each value; a vertical one where the text
// has no space. Each gives that string, and the places in the tree of the value with a number.
const ofTree = (name) => (s) => [s.joined[name], (number) => [number]];
const ofWords = (name) => (s) => [writingOf(s)[name].join("\t"), (n) => [writingOf(s).placeOf[n]]];
const COLUMNS = {
  forms: ofWords("forms"),
  lemmas: ofWords("lemmas"),
  tags: ofTree("tags"),
  relations: ofTree("relations"),
  id: (sentence) => [sentence.id, () => []],
  unmatched: (sentence) => [writingOf(sentence).unmatched.replace(/[\s.,;:!?]+/g, "\t"), () => []],
  tokens(sentence) {
    const { tokens, placeOf } = writingOf(sentence);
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
function patternsFor(term, field, isExact) {
  const parts = isExact || term === "*" ? [term] : term.split(/\*+/);
  const spelt = (between) =>
    parts
      .map((part) => [...part].map((c) => (c === " " ? "[ \t]" : literal(c))).join(between))
      .join("[^\t\v]*");
  const whole = (value) => `[\t\v]${value}(?=[\t\v])`;
  const value = whole(spelt(""));
  // A file may not say that `do` and `n't` were written as one.
  const isJoined = !isExact && /\p{L}['-]\p{L}/u.test(term);
  const isUnspaced = !isExact && UNSPACED.test(term) && parts.length === 1;
  const written = isUnspaced ? spelt("[\t\v]?") : whole(spelt(isJoined ? "[\t\v]?" : "\v?"));
  const patterns = [
    ["word", "tokens", written],
    ["word", "forms", value],
    ["word", "unmatched", written],
    ["lemma", "lemmas", value],
    ["tag", "tags", value],
    ["relation", "relations", isExact ? value : `\t${spelt("")}(?=[\t:])`], // obl finds obl:tmod
    ["id", "id", field === "id" && !isExact ? spelt("") : value],
  ];
  return patterns
    .filter(([name]) => (field ? name === field : !isExact || name !== "lemma"))
    .map(([, column, pattern]) => ({ column, isExact, pattern: new RegExp(pattern, "g") }));
}

const occurs = (sentence, each) => columnOf(sentence, each).search(each.pattern) >= 0;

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

/** Whether a sentence `fits` a query, and the `marksIn` it; null for an empty query. */
export function searchFor(query, field, isExact) {
  const text = (isExact ? query.normalize("NFC") : fold(query)).trim().replace(/\s+/g, " ");
  if (!text) return null;
  const known = FIELDS.some(([value]) => value === field) ? field : "";
  const terms = (isExact ? [text] : text.split(" ")).map((t) => patternsFor(t, known, isExact));
  // Ids, and in some treebanks words, may hold spaces.
  const asOne = terms.length > 1 ? patternsFor(text, known, false) : [];
  const has = (sentence, term) => term.some((each) => occurs(sentence, each));
  const all = [...terms.flat(), ...asOne];
  const ofRelations = all.filter(({ column }) => column === "relations");
  return {
    fits: (sentence) => terms.every((term) => has(sentence, term)) || has(sentence, asOne),
    marksIn: (sentence) => ({
      words: all.flatMap((each) => placesOf(sentence, each)),
      arcs: ofRelations.flatMap((each) => placesOf(sentence, each)),
    }),
  };
}
