"""From the corpora that a user gives to those that are compared: filtered, grouped and paired."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from udshape.errors import UdshapeError, unknown
from udshape.progress import log
from udshape.trees.catalogue import Catalogue
from udshape.trees.documents import paired_by, with_documents
from udshape.trees.groups import (
    NotSelected,
    grouped,
    is_matched,
    numbered,
    places_by_value,
    renamed,
)
from udshape.wording import counted

Catalogues = dict[str, Catalogue]
Merges = Mapping[str, Sequence[str]] | Sequence[str]  # or as text, NAME=VALUE,VALUE
OTHERS = "*"


def with_named_documents(corpora: Catalogues, selector: str | None) -> Catalogues:
    """It is enough that one corpus has the key: a parser may have dropped the comments."""
    named, faults = dict(corpora), []
    for name, corpus in corpora.items():
        try:
            named[name] = with_documents(corpus, selector)
        except NotSelected as error:
            faults.append(f"{name}: {error}")
    if len(faults) == len(corpora):
        raise UdshapeError(faults[0])
    for fault in faults:
        log.warning(f"--documents does not apply to {fault}")
    return named


def _values(name: str, corpus: Catalogue, selector: str) -> np.ndarray:
    try:
        return grouped(corpus.keys, selector)
    except UdshapeError as error:
        raise UdshapeError(f"{name}: {error}") from None


def where(corpora: Catalogues, conditions: Sequence[str]) -> Catalogues:
    """The sentences in which each `KEY=PATTERN` matches, and no `KEY!=PATTERN` does."""
    for condition in conditions:
        key, equals, pattern = condition.partition("=")
        is_negated = key.endswith("!")
        selector = key.removesuffix("!") + equals + pattern
        matched, faults = {}, []
        for name, corpus in corpora.items():
            try:
                matched[name] = is_matched(corpus.keys, selector)
            except NotSelected as error:
                matched[name] = np.zeros(len(corpus), bool)
                faults.append(UdshapeError(f"{name}: {error}"))
        # What is to be left out may be in one corpus alone. In none, it is a slip of the pen.
        if faults and (not is_negated or len(faults) == len(corpora)):
            raise faults[0]
        corpora = {name: corpus[matched[name] != is_negated] for name, corpus in corpora.items()}
        if empty := [name for name, corpus in corpora.items() if not len(corpus)]:
            raise UdshapeError(f"--where leaves no sentence of {empty[0]}")
    return corpora


def having(corpora: Catalogues, selectors: Sequence[str]) -> Catalogues:
    """The sentences that have a value of each of these keys."""
    for selector in selectors:
        known = {name: _values(name, corpus, selector) != "" for name, corpus in corpora.items()}
        for name, is_known in known.items():
            if n_left := int((~is_known).sum()):
                log.warning(f"{name}: left out {counted(n_left, 'sentence')} without {selector}")
        corpora = {name: f if known[name].all() else f[known[name]] for name, f in corpora.items()}
    return corpora


def groups(corpora: Catalogues, by: str | None, merges: Merges) -> Catalogues:
    """With several corpora, a group's name starts with its corpus's.

    `merges` join groups or, without `by`, whole corpora.
    """
    if by is None:
        merged = _new_names(merges, list(corpora))
        members = places_by_value(np.array([merged.get(name, name) for name in corpora], object))
        parts = list(corpora.values())
        return {
            name: parts[own[0]] if len(own) == 1 else Catalogue.concatenate([parts[n] for n in own])
            for name, own in members.items()
        }
    values = {name: _values(name, corpus, by) for name, corpus in corpora.items()}
    merged = _new_names(
        merges, sorted({v for each in values.values() for v in numbered(each)[1]} - {""})
    )
    found: Catalogues = {}
    for name, corpus in corpora.items():
        places = places_by_value(renamed(values[name], lambda value: merged.get(value, value)))
        if n_left := len(places.pop("", ())):
            log.warning(f"{name}: left out {counted(n_left, 'sentence')} in no group of {by}")
        prefix = f"{name}/" if len(corpora) > 1 else ""
        found |= {prefix + group: corpus[trees] for group, trees in places.items()}
    return found


def _members(merges: Merges, known: list[str]) -> Iterator[tuple[str, Sequence[str]]]:
    if isinstance(merges, Mapping):
        yield from merges.items()
        return
    for merge in merges:
        name, _, members = (part.strip() for part in merge.partition("="))
        if not (name and members):
            raise UdshapeError(f"--merge {merge}: expected NAME=VALUE,VALUE")
        yield name, [members] if members in known else re.split(r"\s*,\s*", members)


def _new_names(merges: Merges, known: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, members in _members(merges, known):
        for member in members:
            if member not in (*known, OTHERS):
                merge = f"{name}={','.join(members)}"
                raise UdshapeError(f"--merge {merge}: {unknown('group', member, known)}")
            if found.setdefault(member, name) != name:
                raise UdshapeError(f"--merge: {member} is in both {found[member]} and {name}")
    if OTHERS in found and OTHERS not in known:
        found = dict.fromkeys(known, found.pop(OTHERS)) | found
    for name in {*found.values()} & {*known} - {*found}:
        raise UdshapeError(
            f"--merge: there is a group {name} already; list it, or rename the new one"
        )
    return found


def arranged(
    corpora: Mapping[str, Catalogue], against: str | None, pair_by: str | None
) -> Catalogues:
    """The reference first. With `pair_by`, the values of that key are the documents."""
    if against is not None and against not in corpora:
        raise UdshapeError(unknown("corpus", against, corpora))
    for name, corpus in corpora.items() if pair_by else ():
        _values(name, corpus, str(pair_by))
    order = sorted(corpora, key=lambda name: name != against)
    return {name: paired_by(corpora[name], pair_by) for name in order}
