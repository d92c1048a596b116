// What the figures of a pair mean. terms.py has those that other tables have too.
import { data } from "report/data.js";

export const TERMS = {
  ...data.terms,
  distance: "How far apart the two corpora are, as measured.",
  floor: "The distance that chance gives, between two even mixtures of both.",
  excess: "The distance less the floor. This is the figure to quote.",
  interval: "The range in which the excess lies, with 95% confidence.",
  p: "How often corpora would differ so much if their documents or blocks were reassigned at random.",
  uas: "The percentage of words with the same head in both.",
  las: "The percentage with the same head and relation, less subtypes.",
  rate: "Occurrences per 100 words.",
  ratio:
    "The second rate over the first, with its 95% interval: +1 is twice as frequent, and −1 half. The mark is that of the corpus with more.",
  finding:
    "Its q is under 0.05 and, if it has three words, it differs by more than its two-word parts explain.",
  shape: "A word by the dependents, or the phrases, that stand before and after it.",
  effect: "Cohen's h between the two rates: above 0 where the second corpus has more.",
  phrase: "A dependent that has dependents of its own.",
};

/** The words that the distances of this page need explained. */
export const OF_DISTANCES = [
  data.isInBits && ["bit", TERMS.bit],
  data.pairs[0]?.unit === "block" && ["block", TERMS.block],
].filter(Boolean);
