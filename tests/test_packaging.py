import ast
import re
import subprocess
import sys
import tomllib

import pytest
import yaml
from helpers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize(
    ("env", "extras"), [("core", ["workflow"]), ("parsing", ["workflow", "parsers", "llm"])]
)
def test_conda_environments_keep_step_with_pyproject(env, extras):
    *conda, pip = yaml.safe_load((ROOT / f"envs/{env}.yaml").read_text())["dependencies"]
    listed = {name.replace("pytorch", "torch").replace("-base", "") for name in conda + pip["pip"]}
    wanted = PROJECT["dependencies"] + [
        r for extra in extras for r in PROJECT["optional-dependencies"][extra]
    ]
    in_jobs = {name for name in wanted if not name.startswith(("snakemake", "click"))}
    assert listed - {"python=3.11", "pip"} == in_jobs


def imports(folder):
    """Each file under a folder, with the full name of each thing that it imports."""
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)


# The packages whose names are not those of their modules.
PACKAGE_OF = {
    **{"markdown_it": "markdown-it-py", "ot": "pot", "sklearn": "scikit-learn"},
    **{
        "lazy_loader": "lazy-loader",
        "python_calamine": "python-calamine",
        "dateutil": "python-dateutil",
        "ufal": "ufal.udpipe",
        "xted": "x-ted",
        "yaml": "pyyaml",
    },
}


@pytest.mark.parametrize(
    ("folder", "extras"),
    [
        ("src", ["workflow", "parsers", "llm", "serve"]),
        ("workflow_scripts", ["workflow"]),
        ("scripts", ["workflow", "dev"]),
        ("tests", ["workflow", "parsers", "llm", "serve", "dev"]),
        ("benchmarks", ["workflow", "benchmarks"]),
    ],
)
def test_everything_imported_is_declared(folder, extras):
    optional = [r for extra in extras for r in PROJECT["optional-dependencies"][extra]]
    declared = {
        re.split("[<>=]", requirement)[0] for requirement in PROJECT["dependencies"] + optional
    }
    ours = {"udshape", "benchmarks", folder, *(path.stem for path in (ROOT / folder).glob("*.py"))}
    for path, name in imports(ROOT / folder):
        module = name.split(".")[0]
        if module not in ours and module not in sys.stdlib_module_names:
            assert PACKAGE_OF.get(module, module) in declared, (path, name)


def test_the_slurm_check_never_overwrites_a_configuration(tmp_path):
    (tmp_path / "slurm.conf").write_text("ours")
    env = {"SLURM_CONF_DIR": str(tmp_path), "PATH": "/usr/bin:/bin"}
    done = subprocess.run(
        [ROOT / "scripts/slurm_check.sh"], env=env, capture_output=True, text=True
    )
    assert (done.returncode, (tmp_path / "slurm.conf").read_text()) == (1, "ours")
    assert "never overwrites" in done.stderr
