"""A user's program. It embeds with the models named, and prints its own state as JSON."""

import hashlib
import json
import multiprocessing
import os
import pickle
import random
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

# Imported first: as they load, these add warning filters, and rich draws one random number.
import numba  # noqa: F401
import numpy as np
import rich.style  # noqa: F401
import scipy.linalg  # noqa: F401
import torch
from threadpoolctl import threadpool_info


def state():
    with ThreadPoolExecutor(1) as new_thread:
        threads = [torch.get_num_threads(), new_thread.submit(torch.get_num_threads).result()]
    streams = random.getstate(), np.random.get_state(), torch.get_rng_state().numpy()
    return {
        "torch threads": threads,
        "pools": sorted((pool["filepath"], pool["num_threads"]) for pool in threadpool_info()),
        "random": hashlib.sha256(pickle.dumps(streams)).hexdigest(),
        "environment": hashlib.sha256(repr(sorted(os.environ.items())).encode()).hexdigest(),
        "warnings": list(map(repr, warnings.filters)),
    }


def embed(name):
    import udshape

    forest = udshape.Forest.from_heads([list(range(n)) for n in range(1, 60)])
    return udshape.load_model(name, device="cpu").embed(forest, threads=2).tolist()


def embed_and_use_torch(name):
    return embed(name), torch.ones(1_000_000).sum().item()  # long enough to be spread over threads


if __name__ == "__main__":
    names = sys.argv[1:]
    torch.set_num_threads(3)
    seen = {"before": state()}
    expected = [(embed(name), 1_000_000) for name in names]
    seen["after one thread"] = state()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(embed, names * 4))
    seen["after several threads"] = state()
    with multiprocessing.get_context("fork").Pool(1) as children:
        found = children.map_async(embed_and_use_torch, names).get(timeout=120)
    seen["a forked child agrees"] = found == expected
    print(json.dumps(seen))
