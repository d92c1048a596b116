"""Seeded damage to a treebank's tokens, sentences and labels, and the official scorer's verdict."""

import random

from udtools.udeval import evaluate, load_conllu_file

import udshape


def official_scores(gold, parsed):
    found = evaluate(*(load_conllu_file(str(path)) for path in (gold, parsed)))
    return {name: (100 * s.precision, 100 * s.recall, 100 * s.f1) for name, s in found.items()}


def ours(gold, parsed):
    scores = udshape.evaluate(gold, parsed).scores
    return {row.metric: (row.precision, row.recall, row.f1) for row in scores.itertuples()}


def _tokens(sentence):
    """Each token's form, and the rows of its words."""
    tokens, n_within = [], 0
    for row in (line.split("\t") for line in sentence.split("\n") if line[:1].isdigit()):
        if "-" in row[0]:
            tokens.append((row[1], []))
            n_within = int(row[0].split("-")[1]) - int(row[0].split("-")[0]) + 1
        elif n_within and "." not in row[0]:
            tokens[-1][1].append(row)
            n_within -= 1
        elif "." not in row[0]:
            tokens.append((row[1], [row]))
    return tokens


def _spoilt(tokens, rng):
    found = []
    for form, rows in tokens:
        chance = rng.random()
        if chance < 0.03 and found:  # two tokens run together
            before, others = found.pop()
            found.append((before + form, others + rows if rng.random() < 0.5 else rows[:1]))
        elif chance < 0.06 and len(form) > 1 and " " not in form:
            found += [(form[:1], [rows[0].copy()]), (form[1:], rows)]
        else:
            found.append((form, rows[:1] if chance < 0.3 else rows))
    return found


def _written(tokens, rng):
    rows = [row for _, own in tokens for row in own]
    number, lines = {row[0]: n for n, row in enumerate(rows, 1)}, []
    heads = [number.get(row[6], 0) if rng.random() < 0.9 else 0 for row in rows]
    root = heads.index(0) + 1 if 0 in heads else 1
    for n in range(1, len(rows) + 1):  # whatever does not lead to the root hangs from it
        above, seen = n, set()
        while above not in (0, root, *seen):
            seen.add(above)
            above = heads[above - 1]
        heads[n - 1] = 0 if n == root else heads[n - 1] if above == root else root
    n = 0
    for form, own in tokens:
        lines += [f"{n + 1}-{n + len(own)}\t{form}" + "\t_" * 8] * (len(own) > 1)
        for row in own:
            cells = [
                rng.choice(rows)[i] if rng.random() < 0.05 else row[i] for i in (2, 3, 4, 5, 7)
            ]
            word = row[1] if len(own) > 1 else form
            lines.append(
                "\t".join([str(n + 1), word, *cells[:4], str(heads[n]), cells[4], "_", "_"])
            )
            n += 1
    return "\n".join(lines) + "\n\n"


def damaged(text, seed):
    """The same text, as a poor parser of raw text might give it."""
    rng, sentences = random.Random(seed), []
    for sentence in text.strip().split("\n\n"):
        tokens, chance = _spoilt(_tokens(sentence), rng), rng.random()
        if chance < 0.1 and sentences:
            sentences[-1] += tokens
        else:
            sentences += [tokens[:2], tokens[2:]] if chance < 0.2 and len(tokens) > 2 else [tokens]
    return "".join(_written(tokens, rng) for tokens in sentences)
