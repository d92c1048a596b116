"""Peak memory, for inputs that invite a copy of everything, and for a million whole sentences."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.tools import Row, million_words, process, text_of

_NEWDOC = "# newdoc id = "


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    train, dev, test = (
        text_of(*ud_dir.glob(f"UD_English-EWT/*{split}*")) for split in ("train", "dev", "test")
    )
    documents = [_NEWDOC + each for each in train.split(_NEWDOC)[1:]]
    grouped = (
        each.replace("# sent_id", f"# g = {n % 200}\n# sent_id") for n, each in enumerate(documents)
    )
    (scratch / "groups.conllu").write_text("".join(grouped))
    for name, text in (("dev", dev), ("test", test)):
        (scratch / name).mkdir()
        for n, each in enumerate(text.split(_NEWDOC)[1:]):
            (scratch / name / f"{n}.conllu").write_text(_NEWDOC + each)
    halves = [scratch / f"{n}.conllu" for n in range(2)]
    for n, file in enumerate(halves):
        lemma_and_tag = r"(?m)^(\d+\t[^\t]*\t)([^\t]*\t)[^\t]*\t"
        file.write_text(re.sub(lemma_and_tag, r"\1\2\2", "".join(documents[n::2])))
    compare = ["compare", *halves, "--metric", "constructions"]
    for title, command in {
        "`constructions --by`, 200 groups": [
            "constructions",
            scratch / "groups.conllu",
            "--by",
            "g",
        ],
        "`constructions --json`, a file a document": [
            "constructions",
            scratch / "dev",
            scratch / "test",
            "--json",
        ],
        "`compare`, with lemmas as tags": compare,
        "The same with `--documents none`": [*compare, "--documents", "none"],
    }.items():
        yield Row(title, "{:.0f} s, {:.2f} GB".format(*process("-m", "udshape", *command)))

    text, peaks = million_words(ud_dir), []
    for n_copies in (5, 15):  # of 66,488 sentences
        (scratch / "large.conllu").write_text(text * n_copies)
        reading = "import sys, udshape; udshape.read_trees(sys.argv[1])"
        peaks.append(process("-c", reading, scratch / "large.conllu")[1])
    third, whole = peaks
    yield Row(
        "A million sentences with every column",
        f"{whole:.2f} GB",
        f"a third {third:.2f} GB",
        whole / third,
    )
