"""`scopeside accounts`. A running daemon follows each change at once."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.cli.terminal import print_table
from appliance.cli.upkeep import ConfigOption, FolderOption, folder_named
from appliance.errors import UsageError

if TYPE_CHECKING:
    from appliance.web.access.accounts_file import AccountsFile

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The person's login, as it is to be recorded.")]
LabelArgument = Annotated[str, typer.Argument(metavar="LABEL", help="What the token is for, such as lims.")]

accounts = typer.Typer(no_args_is_help=True, help="Manage who may log in.")


@accounts.command()
def add(name: NameArgument, data: FolderOption = None, config: ConfigOption = None) -> None:
    """Add a person. The password is asked for, or read from standard input."""
    from appliance.web.access.accounts import Person

    file = _file(data, config)
    name = file.read().free_name(name)
    password_hash = _new_password_hash()
    with file.changing() as known:
        known.people.append(Person(name=known.free_name(name), password_hash=password_hash))
    print(f"Added {name}. The daemon on {file.path.parent} asks everybody for a login.")
    if not (data or config or folder_named(data, config).database.exists()):
        print("No daemon has used that folder yet. For one with another, such as the service, give --config or --data.")


@accounts.command("list")
def list_people(data: FolderOption = None, config: ConfigOption = None) -> None:
    """List the people and the labels of their API tokens."""
    file = _file(data, config)
    if people := file.read().people:
        rows = [(each.name, ", ".join(f"{one.label} ({one.made_on})" for one in each.tokens)) for each in people]
        print_table(("name", "API tokens"), rows)
    else:
        print(_locked(file) if file.is_in_use() else f"{file.path.parent} has no accounts, and needs no login.")


@accounts.command()
def password(name: NameArgument, data: FolderOption = None, config: ConfigOption = None) -> None:
    """Change a person's password, and end their sessions."""
    file = _file(data, config)
    file.read().person(name)
    password_hash = _new_password_hash()
    with file.changing() as known:
        person = known.person(name)
        person.password_hash = password_hash
    print(f"Changed the password of {person.name}.{' Their API tokens still work.' if person.tokens else ''}")


@accounts.command()
def remove(name: NameArgument, data: FolderOption = None, config: ConfigOption = None) -> None:
    """Remove a person, with their sessions and tokens. Their name stays on their work."""
    file = _file(data, config)
    with file.changing() as known:
        known.people.remove(person := known.person(name))
    print(f"Removed {person.name}.", *([] if known.people else [_locked(file)]))


@accounts.command()
def token(name: NameArgument, label: LabelArgument, data: FolderOption = None, config: ConfigOption = None) -> None:
    """Make an API token that acts as this person. It is printed once, and never again."""
    with _file(data, config).changing() as known:
        made = known.person(name).make_token(label)
    print(made)


@accounts.command()
def revoke(name: NameArgument, label: LabelArgument, data: FolderOption = None, config: ConfigOption = None) -> None:
    """Revoke an API token."""
    with _file(data, config).changing() as known:
        known.person(name).revoke_token(label)
    print(f"Revoked {label}.")


@accounts.command()
def off(data: FolderOption = None, config: ConfigOption = None) -> None:
    """Do without logins again, on loopback, once everybody is removed."""
    file = _file(data, config)
    if people := file.read().people:
        raise UsageError(f"remove {', '.join(each.name for each in people)} first")
    file.delete()
    print(f"From its next start, the daemon on {file.path.parent} needs no login.")


def _file(data: Path | None, config: Path | None) -> "AccountsFile":
    from appliance.web.access.accounts_file import AccountsFile

    return AccountsFile(folder_named(data, config))


def _locked(file: "AccountsFile") -> str:
    return f"Nobody can log in to {file.path.parent}. Add a person, or do without logins: scopeside accounts off"


def _new_password_hash() -> str:
    """Never from an argument, which other users and the shell's history would see."""
    from appliance.web.access.credentials import hash_password

    if sys.stdin.isatty():
        return hash_password(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return hash_password(sys.stdin.buffer.readline(4096).decode("utf-8-sig", "surrogateescape").rstrip("\r\n"))
