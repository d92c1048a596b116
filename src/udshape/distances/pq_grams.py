"""The pq-gram distance of Augsten, Böhlen and Gamper (2005), with p = 2 and q = 3.

A pq-gram is a node's head, the node, and three consecutive children, with blanks where a tree
has no such nodes. With P the bag of a tree's grams, d = 1 - 2 |P(a) & P(b)| / (|P(a)| + |P(b)|).
"""

import numpy as np
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist

from udshape.trees.features import ARITY, BEFORE, ORDER, SIDE, head_rows, node_features
from udshape.trees.forest import Forest

Q = 3
_N_LABELS = 4  # 0 is the blank; the others are a node's side plus one


def profiles(forest: Forest) -> csc_array:
    """trees x possible grams: how often each tree has each gram."""
    features = node_features(forest).astype(np.int64)
    heads, arity, label = head_rows(features), features[:, ARITY], features[:, SIDE] + 1
    n_before = np.bincount(heads[features[:, SIDE] == BEFORE], minlength=len(features))

    # A window slides over each node's children; a leaf has one window, of blanks.
    n_grams = np.where(arity > 0, arity + Q - 1, 1)
    node = np.repeat(np.arange(len(features)), n_grams)
    last_child = np.arange(len(node)) - np.repeat(np.cumsum(n_grams) - n_grams, n_grams)
    gram = (np.where(features[:, ORDER] > 0, label[heads], 0) * _N_LABELS + label)[node]
    for child in last_child - np.arange(Q)[:, None]:
        exists = (child >= 0) & (child < arity[node])
        gram = gram * _N_LABELS + exists * (BEFORE + 1 + (child >= n_before[node]))
    tree = np.repeat(np.arange(len(forest)), forest.lengths)[node]
    return csc_array((np.ones(len(node)), (tree, gram)), (len(forest), _N_LABELS ** (2 + Q)))


def pq_gram_distances(a: Forest, b: Forest) -> np.ndarray:
    ours, theirs = profiles(a), profiles(b)
    used = np.flatnonzero(ours.sum(axis=0) + theirs.sum(axis=0))
    # On counts, this distance is the Bray-Curtis dissimilarity.
    return cdist(ours[:, used].toarray(), theirs[:, used].toarray(), "braycurtis")
