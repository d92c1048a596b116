"""A treebank as other programs write it. Nothing here uses udshape."""

import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from functools import partial
from xml.sax.saxutils import quoteattr

import conllu
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

FIELDS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
UDPIPE = ["token_id", "token", *FIELDS[2:6], "head_token_id", "dep_rel", *FIELDS[8:]]
HUGGING_FACE_TAGS = [
    *("NOUN", "PUNCT", "ADP", "NUM", "SYM", "SCONJ", "ADJ", "PART", "DET"),
    *("CCONJ", "PROPN", "PRON", "X", "_", "ADV", "INTJ", "VERB", "AUX"),
]
# Words that one format or another must take care with.
AWKWARD = ['"', ",", "NA", "#", "\\", '5\\"', '"1,5"', '""""', "<s>", "él", "1", "None", "a b", ";"]
TREEBANK = "".join(
    f"# newdoc id = d{n // 2}\n" * (n % 2 == 0)
    + f'# sent_id = s{n}\n# text = "{a}", don\'t {b}\n'
    + f"1\t{a}\t_\tNOUN\tNN\t_\t4\tnsubj\t_\t_\n"
    + "2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_\n"
    + "2\tdo\tdo\tAUX\tVB\t_\t4\taux\t_\t_\n"
    + "3\tn't\tnot\tPART\tRB\t_\t4\tadvmod\t_\t_\n"
    + "3.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t4:conj\t_\n" * (n == 1)
    + "4\tgo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n"
    + f"5\t{b}\t_\tPUNCT\t.\t_\t{4 - n % 3}\tpunct\t_\t_\n\n"
    for n, (a, b) in enumerate(zip(AWKWARD[::2], AWKWARD[1::2], strict=True))
)


def sentences_of(text):
    """Each with `doc_id` among its metadata, and every cell as text."""
    as_text = dict.fromkeys(FIELDS, lambda cells, place: cells[place])
    sentences, document = conllu.parse(text, field_parsers=as_text), ""
    for sentence in sentences:
        document = sentence.metadata["doc_id"] = sentence.metadata.get("newdoc id", document)
    return sentences


def words(sentence):
    return [word for word in sentence if word["id"].isdigit()]


def expected(sentences):
    def joined(field):
        return ["\t".join(word[field] for word in words(sentence)) for sentence in sentences]

    return {
        "heads": [[int(word["head"]) for word in words(sentence)] for sentence in sentences],
        **{"words": joined("form"), "tags": joined("upos"), "relations": joined("deprel")},
        "ids": [sentence.metadata["sent_id"] for sentence in sentences],
        "documents": [sentence.metadata["doc_id"] for sentence in sentences],
    }


def found(forest):
    columns = ("words", "tags", "relations", "ids", "documents")
    return {"heads": forest.to_lists()} | {name: list(getattr(forest, name)) for name in columns}


def by_document(sentences):
    documents = {}
    for sentence in sentences:
        documents.setdefault(sentence.metadata["doc_id"], []).append(sentence)
    return documents


def udpipe_frame(sentences):
    return pd.DataFrame(
        [
            [*map(s.metadata.get, ("doc_id", "sent_id", "text"))]
            + [None if cell == "_" and key != "form" else cell for key, cell in word.items()]
            for s in sentences
            for word in s
        ],
        columns=["doc_id", "sentence_id", "sentence", *UDPIPE],
        dtype=object,
    )


def spacyr_frame(sentences):
    rows = [
        [
            *(s.metadata["doc_id"], s.metadata["sent_id"], int(w["id"]), w["form"], w["upos"]),
            *(int(w["head"]) or int(w["id"]), w["deprel"]),
        ]
        for s in sentences
        for w in words(s)
    ]
    names = ["doc_id", "sentence_id", "token_id", "token", "pos", "head_token_id", "dep_rel"]
    return pd.DataFrame(rows, columns=names)


def pandas_frame(sentences):
    """Heads are floats, since a multiword token has none."""
    rows = [{**w, **s.metadata} for s in sentences for w in s]
    frame = pd.DataFrame(rows)[["doc_id", "sent_id", *FIELDS]]
    return frame.assign(head=pd.to_numeric(frame["head"], errors="coerce"))


def r_table(frame, delimiter, quote):
    """As write.csv or write.table would, by `quote`; the latter does not name the row names."""

    def cell(value):
        if isinstance(value, str):
            return '"' + value.replace('"', quote) + '"'
        return "NA" if value is None else str(value)

    rows = [[""] * (quote == '""') + list(frame)]
    rows += [[str(n), *row] for n, row in enumerate(frame.itertuples(index=False), 1)]
    return "".join(delimiter.join(map(cell, row)) + "\n" for row in rows)


def hugging_face_rows(sentences, tags=HUGGING_FACE_TAGS):
    return [
        {
            "idx": s.metadata["sent_id"],
            "doc_id": s.metadata["doc_id"],
            "text": s.metadata["text"],
            "tokens": [w["form"] for w in s],
            "upos": [tags.index(w["upos"]) for w in s],
            "head": [w["head"].replace("_", "None") for w in s],
            "deprel": [w["deprel"] for w in s],
        }
        for s in sentences
    ]


def hugging_face_parquet(sentences):
    """With tags in an order of its own, which the metadata gives."""
    tags, file = sorted(HUGGING_FACE_TAGS), io.BytesIO()
    info = json.dumps({"info": {"features": {"upos": {"feature": {"names": tags}}}}})
    table = pa.Table.from_pylist(hugging_face_rows(sentences, tags))
    pq.write_table(table.replace_schema_metadata({"huggingface": info}), file)
    return file.getvalue()


def stanza_words(sentence):
    return [
        {"id": [*map(int, w["id"].split("-"))], "text": w["form"]}
        if "-" in w["id"]
        else {"id": int(w["id"]), "text": w["form"], "upos": w["upos"], "head": int(w["head"])}
        | {"deprel": w["deprel"]}
        for w in sentence
        if "." not in w["id"]
    ]


def stanza(sentences):
    comments = [
        [f"# {key} = {value}" for key, value in s.metadata.items() if key != "doc_id"]
        for s in sentences
    ]
    return {"text": "", "sentences": [*map(stanza_words, sentences)], "comments": comments}


def spacy_document(name, sentences):
    text, tokens, spans = "", [], []
    for sentence in sentences:
        first, start = len(tokens), len(text)
        for word in words(sentence):
            head = first + (int(word["head"]) or int(word["id"])) - 1
            token = {"id": len(tokens), "start": len(text), "end": len(text + word["form"])}
            tokens.append(token | {"pos": word["upos"], "dep": word["deprel"], "head": head})
            text += word["form"] + " "
        spans.append({"start": start, "end": len(text) - 1})
    return {"text": text, "sents": spans, "tokens": tokens, "_": {"doc_id": name}}


def json_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def conll(sentences, cells, columns=None):
    lines = [f"# global.columns = {columns}"] if columns else []
    for sentence in sentences:
        lines += [f"# {key} = {text}" for key, text in sentence.metadata.items() if key != "doc_id"]
        lines += [*("\t".join(cells(word)) for word in sentence if cells(word)), ""]
    return "\n".join(lines) + "\n"


def plain(sentences):
    return conll(sentences, lambda word: list(word.values()))


def conll_2009(sentences, *, parsed):
    def cells(w):
        pairs = [[w[key], "_"][:: -1 if parsed else 1] for key in ("upos", "feats", *FIELDS[6:8])]
        row = [w["id"], w["form"], "_", "_", *(cell for pair in pairs for cell in pair), "_", "_"]
        return row if w["id"].isdigit() else None

    return conll(sentences, cells)


def vertical(sentences, fields):
    lines = []
    for name, document in by_document(sentences).items():
        lines += [f"<doc id={quoteattr(name)}>", "<p>"]
        for s in document:
            rows = ["\t".join(word[field] for field in fields) for word in words(s)]
            lines += [f"<s id={quoteattr(s.metadata['sent_id'])}>", *rows[:1], "<g/>", *rows[1:]]
            lines += ["</s>"]
        lines += ["</p>", "</doc>"]
    return "\n".join(lines) + "\n"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def tarred(files, compression=""):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, text in files.items():
            member, data = tarfile.TarInfo(name), text if isinstance(text, bytes) else text.encode()
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    # tarfile's own gzip header holds the time.
    compress = {"": bytes, "gz": partial(gzip.compress, mtime=0), "xz": lzma.compress}
    return compress[compression](content.getvalue())


def in_two_files(sentences):
    """The later half first: an archive's order is not that of the names."""
    first = next(iter(by_document(sentences).values()))
    later = sentences[len(first) :]
    return {"x/b.conllu": plain(later), "x/a.conllu": plain(first), "x/README": "No."}


def unquoted_tsv(sentences):
    return udpipe_frame(sentences).to_csv(
        sep="\t", index=False, quoting=csv.QUOTE_NONE, quotechar="\1"
    )


WACKY = ["form", "lemma", "upos", "id", "head", "deprel"]
WRITERS = {
    "udpipe.csv": lambda s: r_table(udpipe_frame(s), ",", '""'),
    "udpipe_csv2.csv": lambda s: r_table(udpipe_frame(s), ";", '""'),
    "udpipe.tsv": lambda s: r_table(udpipe_frame(s), "\t", '\\"'),
    "udpipe.txt": lambda s: r_table(udpipe_frame(s), " ", '\\"'),
    "udpipe.parquet": lambda s: udpipe_frame(s).to_parquet(),
    "unquoted.tsv": unquoted_tsv,
    "spacyr.csv": lambda s: r_table(spacyr_frame(s), ",", '""'),
    "pandas.csv": lambda s: pandas_frame(s).to_csv(),
    "pandas.tsv": lambda s: pandas_frame(s).to_csv(sep="\t", index=False),
    "pandas.parquet": lambda s: pandas_frame(s).to_parquet(),
    "pandas.json": lambda s: pandas_frame(s).to_json(),
    "pandas.jsonl": lambda s: pandas_frame(s).to_json(orient="records", lines=True),
    "hugging_face.jsonl": lambda s: json_lines(hugging_face_rows(s)),
    "hugging_face.json": lambda s: json.dumps(hugging_face_rows(s), indent=1),
    "hugging_face.parquet": hugging_face_parquet,
    "stanza.json": lambda s: json.dumps(stanza(s)),
    "spacy.jsonl": lambda s: json_lines(spacy_document(*d) for d in by_document(s).items()),
    "gold.conll09": lambda s: conll_2009(s, parsed=False),
    "parsed.conll09": lambda s: conll_2009(s, parsed=True),
    "parseme.cupt": lambda s: conll(
        s, lambda w: [*w.values(), "*"], " ".join(FIELDS).upper() + " PARSEME:MWE"
    ),
    "form_first.conllup": lambda s: conll(
        s, lambda w: [w[key] for key in WACKY], " ".join(WACKY).upper()
    ),
    "ragged.conllu": lambda s: conll(s, lambda w: [*w.values(), *["A0"] * (len(w["form"]) % 3)]),
    "ten_columns.vert": lambda s: vertical(s, FIELDS),
    "wacky.vert": lambda s: f"# global.columns = {' '.join(WACKY).upper()}\n{vertical(s, WACKY)}",
    "archive.zip": lambda s: zipped(in_two_files(s)),
    "archive.tar": lambda s: tarred(in_two_files(s)),
    "archive.tar.xz": lambda s: tarred(in_two_files(s), "xz"),
}


def written(name, sentences):
    content = WRITERS[name](sentences)
    return content if isinstance(content, bytes) else content.encode()


def assert_same(name, forest, sentences):
    """spaCy has no ids for sentences."""
    ours, theirs = found(forest), expected(sentences)
    assert forest.rejected == []
    for column in theirs.keys() - ({"ids"} if name.startswith("spacy.") else set()):
        assert ours[column] == theirs[column], column
