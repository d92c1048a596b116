"""The profile `english` on EWT's gold trees, beside pybiber on spaCy's parse of the same texts."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.tools import Row, in_peers_python
from udshape import profile, read_trees

_FEWEST_WORDS = 300
# Each of our features, with the numbers of Biber's that it is the sum of.
SAME = """past_tense 1, perfect_aspect 2, present_tense 3, first_person_pronouns 6,
    second_person_pronouns 7, third_person_pronouns 8, pronoun_it 9, demonstrative_pronouns 10,
    indefinite_pronouns 11, wh_questions 13, nominalisations 14, agentless_passives 17,
    by_passives 18, existential_there 20, that_clauses 21 22, infinitives 24,
    participial_clauses 25, past_participial_clauses 26, past_participial_modifiers 27,
    present_participial_modifiers 28, that_relatives 29 30, wh_relatives 31 32 33 34,
    causal_clauses 35, concessive_clauses 36, conditional_clauses 37, adpositions 39,
    adjectival_modifiers 40, predicative_adjectives 41, adverbs 42, word_length 44,
    linking_adverbs 45, downtoners 46, amplifiers 48, demonstratives 51, possibility_modals 52,
    necessity_modals 53, predictive_modals 54, contractions 59, that_deletion 60,
    phrasal_coordination 64, synthetic_negation 66, analytic_negation 67"""
_THEIRS = """
import json, sys, polars, pybiber, spacy
corpus = polars.DataFrame(json.load(open(sys.argv[1])))
tokens = pybiber.CorpusProcessor().process_corpus(corpus, spacy.load(sys.argv[2]))
print(json.dumps(pybiber.biber(tokens).to_dict(as_series=False)))
"""


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    forest = read_trees(ud_dir / "UD_English-EWT")
    ours = profile(forest, "english").set_index("document").query(f"words >= {_FEWEST_WORDS}")
    texts = pd.Series(forest.comments["text"]).groupby(forest.documents).agg(" ".join)[ours.index]
    (scratch / "texts").write_text(json.dumps({"doc_id": [*texts.index], "text": [*texts]}))
    model = next(Path(os.environ["UDSHAPE_SPACY_MODEL"]).rglob("config.cfg")).parent
    theirs = pd.DataFrame(in_peers_python(_THEIRS, scratch / "texts", model)).set_index("doc_id")
    theirs.columns = [str(int(name.split("_")[1])) for name in theirs]
    same = map(str.split, SAME.split(","))
    found = pd.Series({name: ours[name].corr(theirs[them].sum(axis=1)) for name, *them in same})
    figures = f"{(found >= 0.8).sum()} of {len(found)}, median {found.median():.2f}"
    yield Row(f"Features with r of 0.8 or more, over {len(ours)} documents", figures)
    yield Row("The others", ", ".join(f"{name} {r:.2f}" for name, r in found[found < 0.8].items()))
