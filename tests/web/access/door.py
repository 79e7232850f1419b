"""A station served under any `[web]` settings. The socket is on loopback, whatever they say."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from threading import Thread

import httpx
from fastapi import FastAPI

from appliance.config.web import Web
from appliance.daemon.station import Station
from appliance.store.data_folder import DataFolder
from appliance.web.access.accounts import Person
from appliance.web.access.accounts_file import AccountsFile
from appliance.web.access.credentials import hash_password
from appliance.web.server import create_server, listen

PASSWORD = "grüne Zellen zählen"
_hashed = cache(hash_password)


def add_person(folder: DataFolder, name: str = "Ada") -> dict[str, str]:
    """Gives the header that holds their token."""
    with AccountsFile(folder).changing() as accounts:
        accounts.people.append(person := Person(name=name, password_hash=_hashed(PASSWORD)))
        return {"Authorization": f"Bearer {person.make_token('tests')}"}


@dataclass
class Door:
    app: FastAPI
    port: int
    url: str

    def client(self, **options: object) -> httpx.Client:
        return httpx.Client(**{"base_url": self.url, "trust_env": False, "timeout": 30, "verify": False} | options)


@contextmanager
def served(station: Station, web: Web = Web(), on: str = "127.0.0.1") -> Iterator[Door]:
    server = create_server(station, web)
    with listen(Web(host=on, port=0)) as listener:
        port = listener.getsockname()[1]
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield Door(server.config.app, port, f"{'https' if web.certificate else 'http'}://{on}:{port}")
        finally:
            server.should_exit = True
            thread.join()


def log_in(client: httpx.Client, name: str = "Ada", password: str = PASSWORD, **options: object) -> httpx.Response:
    return client.post("/api/login", json={"name": name, "password": password}, **options)
