// Searching the sentences. One must have every term of the query, in any letter case.
export const FIELDS = [
  ["", "Anywhere"],
  ["word", "Word"],
  ["id", "Sentence id"],
  ["tag", "Tag"],
  ["relation", "Relation"],
];

// These are written without spaces, so a reader cannot know where a treebank cuts words.
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

const fold = (text) => text.normalize("NFKC").toLowerCase().replaceAll("’", "'");

// A column is searched as one string, with a tab before and after each of its values.
const foldedColumns = { words: [], tags: [], relations: [], id: [] };

function columnOf(sentence, name) {
  const cache = foldedColumns[name];
  cache[sentence.number] ??= `\t${fold(sentence.joined[name] ?? sentence.id)}\t`;
  return cache[sentence.number];
}

const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** For each column that `field` names, a pattern for the term. A lone * is just that word. */
function patternsFor(term, field) {
  const value = term === "*" ? literal(term) : term.split(/\*+/).map(literal).join("[^\t]*");
  const isUnspaced = UNSPACED.test(term) && !term.includes("*");
  const patterns = [
    ["word", "words", isUnspaced ? [...term].map(literal).join("\t?") : `\t${value}(?=\t)`],
    ["tag", "tags", `\t${value}(?=\t)`],
    ["relation", "relations", `\t${value}(?=[\t:])`], // obl finds obl:tmod too
    ["id", "id", field === "id" ? value : `\t${value}\t`],
  ];
  return patterns
    .filter(([name]) => !field || name === field)
    .map(([, column, pattern]) => ({ column, pattern: new RegExp(pattern, "g") }));
}

const occurs = (sentence, { column, pattern }) => columnOf(sentence, column).search(pattern) >= 0;

/** The places of the words that a pattern's matches touch. */
function placesOf(sentence, { column, pattern }) {
  const [text, places] = [columnOf(sentence, column), []];
  const placeAt = (index) => text.slice(0, index + 1).split("\t").length - 2;
  for (const match of column === "id" ? [] : text.matchAll(pattern)) {
    const last = placeAt(match.index + match[0].length - 1);
    for (let place = placeAt(match.index); place <= last; place++) places.push(place);
  }
  return places;
}

/** Whether a sentence `fits` a query, and the `marksIn` it; null for an empty query. */
export function searchFor(query, field) {
  const text = fold(query).trim();
  if (!text) return null;
  const known = FIELDS.some(([value]) => value === field) ? field : "";
  const terms = text.split(/\s+/).map((term) => patternsFor(term, known));
  // Ids, and in some treebanks words, may hold spaces.
  const asOne = terms.length > 1 ? patternsFor(text.replace(/\s+/g, " "), known) : [];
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
