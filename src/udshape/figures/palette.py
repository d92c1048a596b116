"""One colour and marker for each corpus, the same in every figure."""

from collections import Counter

from udshape.paper.targets import ALL_CONTEXT_FREE, ALL_LANGUAGES, ALL_RANDOM
from udshape.study.config import Config

# From Okabe and Ito's and Tol's palettes for colour-blind readers. Where there are more
# corpora than colours, the marker differs too.
REFERENCE_COLOUR = "#D55E00"
COLOURS = ("#0072B2", "#009E73", "#E69F00", "#882255", "#56B4E9", "#CC79A7", "#999933", "#332288")
MARKERS = ("o", "^", "s", "D", "v", "P")

# Kinds that share a figure start from different markers.
_FIRST_MARKER = {"reparsed": "^", "generated": "s", "random": "D", "context_free": "v"}

Styles = dict[str, list[str]]


def nth_style(n: int) -> list[str]:
    return [COLOURS[n % len(COLOURS)], MARKERS[n // len(COLOURS) % len(MARKERS)]]


def styles(config: Config) -> Styles:
    """Corpora of one kind share figures, so each kind counts through the colours afresh."""
    found = {
        config.reference: [REFERENCE_COLOUR, "o"],
        ALL_LANGUAGES: ["#999999", "o"],
        ALL_CONTEXT_FREE: [COLOURS[-1], "^"],
        ALL_RANDOM: ["#000000", "s"],
    }
    # For each kind, the number of its next style.
    seen = Counter({kind: len(COLOURS) * MARKERS.index(m) for kind, m in _FIRST_MARKER.items()})
    for name, entry in config.entries.items():
        if name not in found:
            kind = "natural" if entry.block in ("natural", "synthetic") else entry.kind
            found[name] = nth_style(seen[kind])
            seen[kind] += 1
    return found
