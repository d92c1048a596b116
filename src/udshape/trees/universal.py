"""The tags and relations of Universal Dependencies, version 2, with a name for each."""

import unicodedata
from collections.abc import Set

TAGS = {
    "ADJ": "an adjective",
    "ADP": "an adposition",
    "ADV": "an adverb",
    "AUX": "an auxiliary",
    "CCONJ": "a coordinating conjunction",
    "DET": "a determiner",
    "INTJ": "an interjection",
    "NOUN": "a noun",
    "NUM": "a numeral",
    "PART": "a particle",
    "PRON": "a pronoun",
    "PROPN": "a proper noun",
    "PUNCT": "punctuation",
    "SCONJ": "a subordinating conjunction",
    "SYM": "a symbol",
    "VERB": "a verb",
    "X": "an unclassified word",
}

RELATIONS = {
    "acl": "adnominal clause",
    "advcl": "adverbial clause",
    "advmod": "adverbial modifier",
    "amod": "adjectival modifier",
    "appos": "apposition",
    "aux": "auxiliary",
    "case": "case marker",
    "cc": "coordinating conjunction",
    "ccomp": "complement clause",
    "clf": "classifier",
    "compound": "part of a compound",
    "conj": "conjunct",
    "cop": "copula",
    "csubj": "clausal subject",
    "dep": "unspecified dependent",
    "det": "determiner",
    "discourse": "discourse element",
    "dislocated": "dislocated element",
    "expl": "expletive",
    "fixed": "part of a fixed expression",
    "flat": "part of a name or other flat expression",
    "goeswith": "part of a split word",
    "iobj": "indirect object",
    "list": "list item",
    "mark": "clause marker",
    "nmod": "nominal modifier",
    "nsubj": "subject",
    "nummod": "numeric modifier",
    "obj": "object",
    "obl": "oblique",
    "orphan": "orphan of an ellipsis",
    "parataxis": "paratactic clause",
    "punct": "punctuation",
    "reparandum": "repaired disfluency",
    "root": "root",
    "vocative": "vocative",
    "xcomp": "open complement",
}


def misspelt_tags(tags: Set[str]) -> dict[str, str]:
    """Where most tags are UD's, those such as `noun` or `NOUN.`, each with the one meant."""
    others = sorted(tags - TAGS.keys() - {""})
    if len(others) >= len(tags & TAGS.keys()):
        return {}
    plain = {tag: unicodedata.normalize("NFKC", tag).upper().rstrip(".") for tag in others}
    return {tag: meant for tag, meant in plain.items() if meant in TAGS}
