"""The commands, and how their errors reach a person."""

import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from appliance import __version__
from appliance.cli.accounts import accounts
from appliance.cli.analyze import analyze
from appliance.cli.backup import backup
from appliance.cli.demo import demo
from appliance.cli.doctor import doctor
from appliance.cli.evaluate import evaluate
from appliance.cli.export import export
from appliance.cli.inspect import inspect
from appliance.cli.models import models
from appliance.cli.restore import restore
from appliance.cli.run import run
from appliance.cli.teach import teach
from appliance.cli.validate import validate
from appliance.cli.verify import verify
from appliance.errors import ScopesideError, UsageError


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # as under `| head`; Typer ends quietly
            raise
        except (ScopesideError, OSError) as error:
            print(f"scopeside: {error}", file=sys.stderr)
            raise typer.Exit(2 if isinstance(error, UsageError) else 1) from None


# Rich's help shows every flag as if it took a value.
app = typer.Typer(
    cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"scopeside {__version__}")
        raise typer.Exit


@app.callback()
def scopeside(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Microscope assays on a small computer beside the microscope."""


for command in (demo, run, analyze, export, validate, inspect, evaluate, teach, doctor, backup, restore, verify):
    app.command(short_help=command.__doc__)(command)  # or the list would cut it short
app.add_typer(models, name="models", short_help="List, add, export and remove models.")
app.add_typer(accounts, name="accounts")
