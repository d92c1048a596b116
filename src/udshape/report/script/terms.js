// What each statistic means, for the places where it stands.
export const TERMS = {
  distance: "How far apart the two corpora are, as measured.",
  floor: "The distance that chance gives, between two even mixtures of both.",
  excess: "The distance less the floor. This is the figure to quote.",
  interval: "The range in which the excess lies, with 95% confidence.",
  p: "How often corpora would differ so much if their documents or blocks were reassigned at random.",
  q: "p, corrected for testing many at once. Of all that fall under 0.05, about 5% may be chance.",
  uas: "The percentage of words with the same head in both.",
  las: "The percentage with the same head and relation, less subtypes.",
  construction:
    "Two or three words in sentence order, by their tags and relations. An arrow points at the dependent.",
  rate: "Occurrences per 100 words.",
  ratio:
    "The second rate over the first, with its 95% interval: +1 is twice as frequent, and −1 half. The mark is that of the corpus with more.",
  finding:
    "Its q is under 0.05 and, if it has three words, it differs by more than its two-word parts explain.",
  shape: "A word by the dependents, or the phrases, that stand before and after it.",
  effect: "Cohen's h between the two rates: above 0 where the second corpus has more.",
  phrase: "A dependent that has dependents of its own.",
};
