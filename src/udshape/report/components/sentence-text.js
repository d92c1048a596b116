// A sentence as running text, and the direction that it is read in.
import { html } from "components/dom.js";

const LETTERS = /\p{L}/gu;
const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/**
 * By its words, not by its first letter: Arabic may open with a Latin name, and English with a
 * Hebrew one. Text from the right borrows more often, so a third of the words is enough.
 */
export function directionOf({ words }) {
  const spelt = words.map((word) => word.match(LETTERS)?.join("")).filter(Boolean);
  const fromRight = spelt.filter((word) => RIGHT_TO_LEFT.test(word));
  return fromRight.length && 3 * fromRight.length >= spelt.length ? "rtl" : "ltr";
}

/** As it was written, with the tokens marked that hold one of these places of its tree. */
export function sentenceText(sentence, marked = []) {
  const { text, tokens, placeOf } = sentence.writing;
  const parts = [];
  let done = 0;
  for (const { start, end, words } of tokens) {
    if (!words.some((word) => marked.includes(placeOf[word]))) continue;
    parts.push(text.slice(done, start), html("mark", {}, text.slice(start, end)));
    done = end;
  }
  return html("span", { class: "sentence", dir: directionOf(sentence) }, parts, text.slice(done));
}
