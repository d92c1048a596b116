"""Gold and a parse side by side, also where sentences were added, removed, moved or changed."""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from udshape.tasks.scoring.spelling import NO_WORDS, RESPELLINGS, Spelling
from udshape.tasks.scoring.word_alignment import align_words, same_spans
from udshape.trees.forest import Forest, has_words
from udshape.trees.heads import offsets_of
from udshape.trees.identity import Identity
from udshape.wording import counted, listed

_LOOK_AHEAD = 20  # sentences, for where a stretch of text goes on in the other file
_ALIKE = 0.5  # of its words, for a sentence to be a changed version of another


@dataclass(frozen=True)
class Alignment:
    gold: Spelling
    parsed: Spelling
    partner: np.ndarray  # for each gold word, the parsed one or -1
    home: np.ndarray  # for each parsed word, the gold sentence in which it is counted
    is_token_right: np.ndarray  # for each gold word that starts a token
    is_sentence_right: np.ndarray
    sentences: dict[str, int]  # how many were added, removed, moved and changed

    @property
    def has_one_text(self) -> bool:
        return not any(self.sentences[kind] for kind in ("added", "removed", "changed"))

    def notes(self) -> list[str]:
        notes = [f"Taken as equal: {rule}." for rule in self.gold.rules]
        kinds = {"changed": "with another text"}
        if found := [f"{n:,} {kinds.get(kind, kind)}" for kind, n in self.sentences.items() if n]:
            notes.append(
                f"Of {counted(len(self.gold.forest), 'sentence')} in gold: {listed(found)}."
            )
        return notes

    def first_difference(self) -> str:
        ours, theirs = (
            np.frombuffer(side.text.encode("utf-32-le"), "<u4") for side in (self.gold, self.parsed)
        )
        n = min(len(ours), len(theirs))
        place = int(np.append(ours[:n] != theirs[:n], True).argmax())
        return "".join(f"\n  {_around(side, place)}" for side in (self.gold, self.parsed))


def _around(side: Spelling, place: int) -> str:
    forest = side.forest
    word = min(int(np.searchsorted(side.ends, place, "right")), len(side.ends) - 1)
    tree = int(np.searchsorted(forest.offsets, word, "right")) - 1
    words, marked = (
        forest.text(tree, word - forest.offsets[tree]).split(" "),
        word - forest.offsets[tree],
    )
    shown = " ".join(words[max(marked - 6, 0) : marked + 7])
    ends = "it ends after " if place >= len(side.text) else ""
    return f"{forest.paths[tree]}, line {forest.word_lines(np.array([word]))[0]}: {ends}{shown}"


def align(gold: Forest, parsed: Forest) -> Alignment:
    ours, theirs = _best_spellings(gold, parsed)
    trees, others = np.arange(len(gold)), np.arange(len(parsed))
    a, b = ours, theirs
    if ours.text != theirs.text:
        trees, others = _same_texts(ours, theirs)
        a, b = Spelling(gold[trees], ours.rules), Spelling(parsed[others], ours.rules)
    words, other_words = _words_of(gold, trees), _words_of(parsed, others)
    partner, home = np.full(len(gold.heads), -1), np.full(len(parsed.heads), -1)
    is_token_right, is_sentence_right = np.zeros(len(partner), bool), np.zeros(len(gold), bool)
    if len(trees):
        partner[words] = np.append(other_words, -1)[align_words(a, b)]
        home[other_words] = trees[np.searchsorted(a.bounds, b.starts, "right") - 1]
        is_token_right[words] = a.is_first & (same_spans(a.starts, a.ends, b.starts, b.ends) >= 0)
        is_sentence_right[trees] = (
            same_spans(a.bounds[:-1], a.bounds[1:], b.bounds[:-1], b.bounds[1:]) >= 0
        )
    removed, added = (
        np.setdiff1d(np.arange(len(gold)), trees),
        np.setdiff1d(np.arange(len(parsed)), others),
    )
    changed = _changed(ours, theirs, removed, added, partner, home)
    # What has no place in gold counts where the word before it does.
    home = home[np.maximum.accumulate(np.where(home >= 0, np.arange(len(home)), 0))].clip(0)
    counts = {"added": len(added) - changed, "removed": len(removed) - changed}
    counts |= {"moved": _n_moved(others), "changed": changed}
    return Alignment(ours, theirs, partner, home, is_token_right, is_sentence_right, counts)


def _words_of(forest: Forest, trees: np.ndarray) -> np.ndarray:
    offsets = offsets_of(forest.lengths[trees])
    return np.repeat(forest.offsets[trees] - offsets[:-1], np.diff(offsets)) + np.arange(
        offsets[-1]
    )


def _best_spellings(gold: Forest, parsed: Forest) -> tuple[Spelling, Spelling]:
    """Under the fewest respellings that make the texts equal, or else most of their sentences."""

    def spelt(rules: tuple[str, ...]) -> tuple[Spelling, Spelling]:
        return Spelling(gold, rules), Spelling(parsed, rules)

    def agreement(pair: tuple[Spelling, Spelling]) -> float:
        if pair[0].text == pair[1].text:
            return np.inf
        return (Counter(pair[0].sentences) & Counter(pair[1].sentences)).total()

    if any(map(has_words, gold.words)) != any(map(has_words, parsed.words)):
        return spelt((NO_WORDS,))
    if agreement(best := spelt(())) == np.inf:
        return best
    # From all of them, each rule goes that is not missed.
    kept = tuple(RESPELLINGS)
    best = spelt(kept)
    for rule in reversed(RESPELLINGS):
        fewer = tuple(each for each in kept if each != rule)
        if agreement(pair := spelt(fewer)) >= agreement(best):
            kept, best = fewer, pair
    return best


def _same_texts(gold: Spelling, parsed: Spelling) -> tuple[np.ndarray, np.ndarray]:
    """Sentences of each, in gold's order, that spell one text between them."""
    ours, theirs = gold.sentences, parsed.sentences
    groups: dict[int, tuple[range, range]] = {}
    free, unused = dict.fromkeys(range(len(ours))), dict.fromkeys(range(len(theirs)))
    # A text that recurs is told from its copies by its id, if that was kept, or else by its tree.
    a, b = Identity.of(gold.forest), Identity.of(parsed.forest)
    for ids, other_ids in ((a.ids, b.ids), (a.analyses, b.analyses), (0 * a.ids, 0 * b.ids)):
        waiting = defaultdict(list)
        for other in reversed(unused):
            waiting[theirs[other], other_ids[other]].append(other)
        for tree in list(free):
            if candidates := waiting.get((ours[tree], ids[tree])):
                other = candidates.pop()
                groups[tree] = range(tree, tree + 1), range(other, other + 1)
                del free[tree], unused[other]
    # The rest may be the same text, cut into other sentences.
    following = 0
    for tree in range(len(ours)):
        for other in range(following, following + _LOOK_AHEAD) if tree in free else ():
            if found := _run(ours, theirs, tree, other, free, unused):
                groups[tree] = found
                for places, taken in zip((free, unused), found, strict=True):
                    for place in taken:
                        del places[place]
                break
        following = groups[tree][1].stop if tree in groups else following
    ordered = [groups[tree] for tree in sorted(groups)]
    trees, others = (
        np.array([n for pair in ordered for n in pair[side]], np.int64) for side in (0, 1)
    )
    return trees, others


def _run(
    ours: list[str], theirs: list[str], tree: int, other: int, free: dict, unused: dict
) -> tuple[range, range] | None:
    """Adjacent free sentences of each, from these two on, whose texts are equal."""
    a, b, end, other_end = "", "", tree, other
    while a != b or not a:
        if len(a) <= len(b) and end in free:
            a, end = a + ours[end], end + 1
        elif len(b) < len(a) and other_end in unused:
            b, other_end = b + theirs[other_end], other_end + 1
        else:
            return None
        if not (a.startswith(b) or b.startswith(a)):
            return None
    return range(tree, end), range(other, other_end)


def _changed(
    gold: Spelling,
    parsed: Spelling,
    removed: np.ndarray,
    added: np.ndarray,
    partner: np.ndarray,
    home: np.ndarray,
) -> int:
    """Align the words of sentences whose text was edited, and count those."""
    by_id = {parsed.forest.ids[other]: other for other in added.tolist()}
    by_place = (
        dict(zip(removed.tolist(), added.tolist(), strict=True))
        if len(added) == len(removed)
        else {}
    )
    taken = set[int]()
    for tree in removed.tolist():
        other = by_id.get(gold.forest.ids[tree], by_place.get(tree))
        if other is None or other in taken:
            continue
        (start, end), (other_start, other_end) = (
            gold.forest.offsets[tree : tree + 2],
            parsed.forest.offsets[other : other + 2],
        )
        words = SequenceMatcher(
            None,
            gold.forms[start:end].to_list(),
            parsed.forms[other_start:other_end].to_list(),
            False,
        )
        if words.ratio() >= _ALIKE or end - start == other_end - other_start <= 2:
            taken.add(other)
            home[other_start:other_end] = tree
            for _, i, j, k, m in words.get_opcodes():
                if j - i == m - k:  # the same words, or as many in their place
                    partner[start + i : start + j] = other_start + np.arange(k, m)
    return len(taken)


def _n_moved(places: np.ndarray) -> int:
    """The fewest that must move to restore the order."""
    rising: list[int] = []
    for place in places.tolist():
        rising[(n := bisect_left(rising, place)) : n + 1] = [place]
    return len(places) - len(rising)
