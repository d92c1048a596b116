// A sentence, from its CoNLL-U: its words with all their columns, and its text as it was written.
import { html } from "components/dom.js";

const given = (cell) => (cell === "_" ? "" : cell);

/**
 * `words`, `tags`, `relations` and `heads` are the tree that is drawn. It is that of the CoNLL-U,
 * unless the record has one of its own, as where punctuation was dropped.
 */
export class Sentence {
  #lists = {};
  #read = null;

  constructor({ tree, ...fields }) {
    Object.assign(this, fields);
    // Columns stay joined by tabs until they are asked for, since most sentences are never drawn.
    const { heads, ...joined } = tree ?? treeOf(this.rows);
    Object.assign(this, { heads, joined });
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

  /** The words of the CoNLL-U. A cell that is `_` there is empty here. */
  get rows() {
    this.#read ??= read(this.conllu);
    return this.#read.rows;
  }

  /**
   * Each of the `tokens` has its `start` and `end` in the `text`, and its `words`. `placeOf` gives a
   * word's place in the tree that is drawn, or -1. `unmatched` is a `# text` that the tokens do not
   * spell.
   */
  get writing() {
    const { rows } = this;
    this.#read.writing ??= {
      ...textOf(this.#read.tokens, this.comments.find(([key]) => key === "text")?.[1] ?? ""),
      placeOf: placesIn(this.words, rows),
    };
    return this.#read.writing;
  }

  /** The row of the word at a place of the tree that is drawn. */
  rowAt(place) {
    return this.rows[this.writing.placeOf.indexOf(place)];
  }

  /** The places in the tree of the words with these ids. */
  placesOf(ids) {
    return ids.map((id) => this.writing.placeOf[id - 1]).filter((place) => place >= 0);
  }

  corpusLabel() {
    return html("bdi", {}, this.corpusName);
  }
}

function read(conllu) {
  const [rows, tokens] = [[], []];
  let lastWithin = 0;
  for (const line of conllu.split("\n")) {
    const [id, form, ...cells] = line.split("\t");
    if (!/^[\d-]+$/.test(id)) continue;
    const [lemma, upos, xpos, feats, head, deprel, , misc] = cells.map(given);
    const [first, last] = id.split("-").map(Number);
    if (first > lastWithin) {
      tokens.push({ form, words: [], isSpaced: !/(^|\|)SpaceAfter=No/.test(misc) });
    }
    if (last) {
      lastWithin = last;
      continue;
    }
    tokens.at(-1).words.push(rows.length);
    const numbers = { id: first, head: Number(head) };
    rows.push({ ...numbers, form, lemma, upos, xpos, feats: featuresOf(feats), deprel, misc });
  }
  return { rows, tokens };
}

function featuresOf(cell) {
  const features = cell ? cell.split("|") : [];
  return Object.fromEntries(features.map((each) => each.match(/^([^=]*)=?(.*)/s).slice(1)));
}

function treeOf(rows) {
  const joined = (column) => rows.map((row) => row[column]).join("\t");
  return {
    words: joined("form"),
    tags: joined(rows.some((row) => row.upos) ? "upos" : "xpos"),
    relations: joined("deprel"),
    heads: rows.map((row) => row.head),
  };
}

function placesIn(words, rows) {
  let next = 0;
  return rows.map(({ form }) => (form === words[next] ? next++ : -1));
}

function textOf(tokens, comment) {
  if (locate(tokens, comment)) return { text: comment, tokens, unmatched: "" };
  const text = tokens.map((token) => token.form + (token.isSpaced ? " " : "")).join("");
  locate(tokens, text);
  return { text: text.trimEnd(), tokens, unmatched: comment };
}

/** Notes where each token stands, and tells whether the text is just those tokens. */
function locate(tokens, text) {
  let end = 0;
  for (const token of tokens) {
    token.start = text.indexOf(token.form, end);
    if (token.start < 0 || text.slice(end, token.start).trim()) return false;
    token.end = end = token.start + token.form.length;
  }
  return !text.slice(end).trim();
}

/** For a CSV file. */
export const sentenceRecord = (sentence) => ({
  corpus: sentence.corpusName,
  sentence_id: sentence.id,
  document: sentence.document,
  path: sentence.path,
  line: sentence.line,
  text: sentence.writing.text,
});
