"""`scopeside accounts`."""

import typer

accounts = typer.Typer(no_args_is_help=True, help="Manage who may log in.")
