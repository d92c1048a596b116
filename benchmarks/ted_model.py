"""How closely the "ted" model follows exact TED, on treebanks that it never trained on."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.tools import Row, two_samples
from udshape import Forest, load_model, neighbors, read_trees, ted_matrix
from udshape.distances.transport import euclidean
from udshape.paper.table5 import correlation


def rows(ud_dir: Path, _: Path) -> Iterator[Row]:
    model = load_model("ted")
    treebanks = {
        path.name[3:]: read_trees(path).up_to(model.max_words)
        for path in sorted(ud_dir.glob("UD_*"))
    }
    unseen = {name: forest for name, forest in treebanks.items() if name not in model.classes}
    for name, forest in unseen.items():
        ours, baseline = [], []
        for trees in (forest, forest[(forest.lengths >= 10) & (forest.lengths <= 20)]):
            a, b = two_samples(trees, 500)
            ted = ted_matrix(a, b)
            ours.append(f"{correlation(ted, euclidean(model.embed(a), model.embed(b))):.3f}")
            baseline.append(f"{correlation(ted, np.abs(a.lengths[:, None] - b.lengths)):.3f}")
        yield Row(
            f"r with TED, {name}: all lengths, 10-20 words",
            ", ".join(ours),
            f"length difference {', '.join(baseline)}",
        )

    everything = Forest.concatenate(list(treebanks.values()))
    is_unseen = np.repeat(
        [name in unseen for name in treebanks], list(map(len, treebanks.values()))
    )
    order = np.random.default_rng(0).permutation(len(everything))
    corpus, rest = everything[order[:100_000]], order[100_000:]
    queries = everything[np.r_[rest[is_unseen[rest]][:500], rest[:500]]]
    found, true = (neighbors(queries, corpus, exact=exact).distances for exact in (False, True))
    for hits, source in zip(np.split(found <= true[:, -1:], 2), ("unseen", "all"), strict=True):
        yield Row(
            f"True ten nearest found in {len(corpus):,} real trees, queries of {source} treebanks",
            f"{hits.mean():.1%}",
        )
