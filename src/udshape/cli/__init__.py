"""The command line. A command is made when it is asked for, so that it loads only what it needs."""

import gc
import sys
from pkgutil import iter_modules

import click

import udshape
from udshape import tasks
from udshape.cli.run import run
from udshape.errors import UdshapeError
from udshape.progress import show_notices
from udshape.render.text import write_result
from udshape.wording import printable

_TASKS = [each.name for each in iter_modules(tasks.__path__) if each.name in dir(udshape)]


class _Commands(click.Group):
    """Each of the package's tasks is a command, beside those that make files."""

    def list_commands(self, context: click.Context) -> list[str]:
        from udshape.cli.files import COMMANDS

        return [*(name for name in _TASKS if name not in COMMANDS), *COMMANDS, "serve", "run"]

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name == "run":
            return run
        if name == "serve":
            from udshape.cli.serve import serve

            return serve
        if name in _TASKS and (task := getattr(getattr(udshape, name), "task", None)):
            from udshape.cli.tasks import command_of

            return command_of(task)
        from udshape.cli.files import COMMANDS

        return COMMANDS.get(name)


@click.group(cls=_Commands, invoke_without_command=True, no_args_is_help=True)
@click.option("--version", is_flag=True, help="Print the version.")
def app(version: bool) -> None:
    """Measure how dependency syntax differs between corpora."""
    if version:
        write_result(f"{udshape.__version__}\n")
        raise click.exceptions.Exit


def main() -> None:
    gc.set_threshold(500_000)  # importing makes many objects, and next to no garbage
    show_notices()
    try:
        app(prog_name="udshape")
    except UdshapeError as error:
        sys.exit(f"Error: {printable(str(error))}")
    finally:
        gc.freeze()  # or Python spends a second collecting torch's modules as it exits
