"""What every script starts with: plain errors, and a record of time and memory."""

import atexit
import json
import resource
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any

_STARTED = time.monotonic()

# Under `--sdm conda` a job's environment has udshape's dependencies but not udshape. From a
# wheel Snakemake passes on where it is installed; from a clone it is here.
sys.path.append(str(Path(__file__).resolve().parents[1] / "src"))

from udshape import UdshapeError  # noqa: E402


def start(snakemake: Any) -> tuple[Any, Any, Any]:
    """Return the job's input, output and params."""

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        atexit.unregister(_record_usage)
        if isinstance(error, UdshapeError):
            print(f"Error: {error}", file=sys.stderr)
        else:
            sys.__excepthook__(kind, error, trace)

    sys.excepthook = report
    atexit.register(_record_usage, snakemake)
    return snakemake.input, snakemake.output, snakemake.params


def _record_usage(snakemake: Any) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    usage = {
        "rule": snakemake.rule,
        "seconds": round(time.monotonic() - _STARTED, 1),
        "cpu_seconds": round(time.process_time(), 1),
        "peak_mb": peak >> (20 if sys.platform == "darwin" else 10),
    }
    folder = Path(snakemake.config.get("results_dir", "results")).expanduser() / "usage"
    with suppress(OSError):  # the job's own outputs are safe by now
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".".join([snakemake.rule, *snakemake.wildcards, "json"])).write_text(
            json.dumps(usage)
        )
