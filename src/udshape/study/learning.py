"""Training a study's models, and embedding its corpora."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from udshape.formats.embeddings import embeddings_writer
from udshape.formats.files import PathLike
from udshape.formats.tables import write_csv
from udshape.models.devices import own_device
from udshape.models.model import load_model
from udshape.study.corpus import StoredCorpus, classes_of
from udshape.study.runs import Run
from udshape.tasks.embed import TREES_AT_A_TIME


def train_run(
    run: Run, trees: Sequence[PathLike], output: PathLike, log: PathLike, device: str
) -> None:
    from udshape.models.training import train  # it loads torch, which embedding does without

    classes = classes_of(map(StoredCorpus.load, trees), run, trained=True)
    # Not an output of the rule, or Snakemake would delete it when the job fails.
    resume_path = Path(output).with_suffix(".resume")
    with own_device(device) as owned:
        model = train(classes, run.recipe, device=owned, resume_path=resume_path)
    write_csv(log, pd.DataFrame(model.history))
    model.save(output)
    resume_path.unlink()


def embed_corpus(
    run: Run, checkpoint: PathLike, trees: PathLike, output: PathLike, device: str
) -> None:
    corpus = StoredCorpus.load(trees)
    splits = np.where(corpus.is_trained(run), "train", "held_out")
    with own_device(device) as owned:
        model = load_model(checkpoint, device=owned)
        with embeddings_writer(output, model=model.hash, width=model.width) as append:
            for start in range(0, len(splits), TREES_AT_A_TIME):
                part = slice(start, start + TREES_AT_A_TIME)
                chunk = corpus.forest[part]
                append(corpus.name, chunk, model.embed(chunk), splits[part])
