// A sentence as it was written, from its CoNLL-U: its text, tokens and lemmas.
const known = new WeakMap();

/**
 * Each of the `tokens` has its `start` and `end` in the `text`, and its `words`. `placeOf` gives a
 * word's place in the tree that is drawn, or -1 where punctuation was dropped. `unmatched` is a
 * `# text` that the tokens do not spell.
 */
export function writingOf(sentence) {
  if (!known.has(sentence)) known.set(sentence, read(sentence));
  return known.get(sentence);
}

function read(sentence) {
  const [tokens, forms, lemmas, placeOf] = [[], [], [], []];
  let [lastWithin, next] = [0, 0];
  for (const line of sentence.conllu.split("\n")) {
    const [id, form, lemma, , , , , , , misc] = line.split("\t");
    if (!/^[\d-]+$/.test(id)) continue;
    const [first, last] = id.split("-").map(Number);
    if (first > lastWithin) {
      tokens.push({ form, words: [], isSpaced: !/(^|\|)SpaceAfter=No/.test(misc) });
    }
    if (last) {
      lastWithin = last;
      continue;
    }
    tokens.at(-1).words.push(forms.length);
    forms.push(form);
    lemmas.push(lemma === "_" ? "" : lemma);
    placeOf.push(form === sentence.words[next] ? next++ : -1);
  }
  const given = sentence.comments.find(([key]) => key === "text")?.[1] ?? "";
  if (locate(tokens, given)) return { text: given, tokens, forms, lemmas, placeOf, unmatched: "" };
  const text = tokens.map((token) => token.form + (token.isSpaced ? " " : "")).join("");
  locate(tokens, text);
  return { text: text.trimEnd(), tokens, forms, lemmas, placeOf, unmatched: given };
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
