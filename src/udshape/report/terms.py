"""What the headings of the page's tables mean. A table may give one a meaning of its own."""

TERMS = {
    "count": "The cases that were found.",
    "total": "What the rate is out of: words, sentences or matches.",
    "rate": "The count per 100 of the total.",
    "value": "A mean, or a rate per 100, as the feature's description says.",
    "95% interval": "The range in which the true figure lies, with 95% confidence.",
    "log2 ratio": (
        "The row's figure over that of its reference, with a 95% interval. +1 is twice as much, 0 "
        "is the same, and -1 is half."
    ),
    "log2 slope": (
        "The change for each step along the trend, with a 95% interval. +1 is a doubling, 0 is no "
        "change, and -1 is a halving."
    ),
    "for": "The step that the slope is for.",
    "d": (
        "Cohen's d: the difference between the documents' means, in standard deviations. 0.2 is "
        "called small, and 0.8 large."
    ),
    "p": "How often chance alone would give so large a difference. Under 0.05 it counts as shown.",
    "q": (
        "p, corrected for testing many things at once. Of all the rows with a q under 0.05, about "
        "5% may be chance. A row that was not tested has none."
    ),
    "units": (
        "The pieces of text that count as independent evidence. They are documents, or blocks of "
        "adjacent sentences in a text that marks no documents."
    ),
    "expected": "The count that chance would give.",
    "log2 odds ratio": (
        "The odds with this value over the odds with the others, with a 95% interval. +1 is twice "
        "the odds, 0 is the same, and -1 is half."
    ),
    "logDice": "How typical the two are of each other. 14 is the most, and 1 less is half that.",
    "in": "How many documents, or blocks of sentences, the cases are spread over.",
    "against": "The level that this one is set against.",
    "yes": "How many of the level's matches have the answer yes.",
    "log odds": (
        "How much the term favours yes, with the other predictors held fixed. +0.69 doubles the "
        "odds, and -0.69 halves them."
    ),
    "construction": (
        "Two or three words in the order of the sentence, by their tags and relations. An arrow "
        "points at the dependent."
    ),
}

# Words that a conclusion or a note may use, with no column to explain them.
IN_PROSE = {
    "block": (
        "A run of adjacent sentences. Where a text marks no documents, it is cut into equal "
        "blocks, and the tests take those as their units of evidence."
    ),
    "bit": (
        "The distance is a Jensen-Shannon divergence, whose unit is the bit. It is 0 if two "
        "corpora use their constructions in the same shares, and 1 if they have none in common."
    ),
}
