"""Beyond loopback: what the start needs, TLS, names and proxies. Other machines are only named, in headers."""

import socket
import ssl

import httpx
import pytest
import trustme
from pydantic import ValidationError

from appliance.config.web import Web
from appliance.daemon.station import open_station
from appliance.errors import ScopesideError, UsageError
from appliance.store.data_folder import DataFolder
from appliance.web.server import address_of, check_access, create_server, listen
from tests.daemon.rig import disc_analyser
from tests.web.access.door import add_person, log_in, served

NAME = "scope.example.org"


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    with open_station(DataFolder(tmp_path_factory.mktemp("reach")), disc_analyser()) as station:
        add_person(station.folder)
        yield station


def certify(folder):
    """Gives the settings, and a client's trust in this certificate alone."""
    authority, trust = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    issued.private_key_pem.write_to_path(folder / "key.pem")
    authority.configure_trust(trust)
    return {"certificate": folder / "cert.pem", "key": folder / "key.pem"}, trust


@pytest.mark.parametrize("settings", [{"host": "0.0.0.0"}, {"host": "::"}, {"behind_proxy": True}])
def test_it_is_never_served_to_others_without_accounts(tmp_path, settings):
    web = Web(**settings, **certify(tmp_path)[0])
    with open_station(DataFolder(tmp_path / "data"), disc_analyser()) as station:
        with pytest.raises(UsageError, match="scopeside accounts add"):
            create_server(station, web)
        add_person(station.folder)
        check_access(web, station.folder)


def test_the_command_says_all_that_is_missing_before_it_opens_the_port(scopeside, tmp_path):
    with listen(Web(port=0)) as taken:
        ended = scopeside("run", "--host", "0.0.0.0", "--port", taken.getsockname()[1], "--data", tmp_path)
    assert (ended.exit_code, "needs accounts" in ended.stderr, "and TLS" in ended.stderr) == (2, True, True)


def test_accounts_alone_are_not_enough(station):
    with pytest.raises(UsageError, match="needs TLS"):
        create_server(station, Web(host="0.0.0.0"))


@pytest.mark.parametrize(
    "wrong",
    [{"host": ""}, {"host": "0.0.0.0:80"}, {"names": ["*"]}, {"names": [f"https://{NAME}"]}, {"key": "k.pem"}],
)
def test_settings_that_cannot_be_meant_are_refused(wrong):
    with pytest.raises(ValidationError):
        Web(**wrong)


def test_a_missing_certificate_or_anothers_key_is_named(station, tmp_path):
    files, _ = certify(tmp_path)
    trustme.CA().private_key_pem.write_to_path(files["key"])
    with pytest.raises(UsageError, match=r"key\.pem its own key"):
        check_access(Web(**files), station.folder)
    files["certificate"].unlink()
    with pytest.raises(UsageError, match=r"cert\.pem.*cannot be read"):
        check_access(Web(**files), station.folder)


def test_ipv6_loopback_needs_no_accounts(tmp_path):
    web = Web(host="[::1]", port=0)
    check_access(web, DataFolder(tmp_path))
    try:
        listener = listen(web)
    except ScopesideError:
        pytest.skip("this machine has no IPv6")
    with listener:
        assert (listener.family, address_of(listener, web)[:13]) == (socket.AF_INET6, "http://[::1]:")


def test_with_a_certificate_it_speaks_https_alone_and_takes_up_a_renewal(station, tmp_path):
    files, trust = certify(tmp_path)
    with served(station, Web(host="0.0.0.0", names=[NAME.upper()], **files)) as door:
        with door.client(verify=trust) as client:
            cookie = log_in(client, headers={"Origin": door.url}).headers["Set-Cookie"]
            assert cookie.startswith("__Host-") and "Secure" in cookie
            for host, origin, status in [
                (f"{NAME}:8420", f"https://{NAME}:8420", 200),
                (f"{NAME}:443", f"https://{NAME}", 200),
                ("192.0.2.9:8420", "https://192.0.2.9:8420", 200),
                ("[2001:db8::9]:8420", "https://[2001:db8::9]:8420", 200),
                (f"{NAME}:8420", f"http://{NAME}:8420", 403),
                (f"{NAME}:8420", f"https://{NAME}:8421", 403),
                (f"{NAME}.other.test", f"https://{NAME}.other.test", 400),
                (f"other.test@{NAME}", f"https://{NAME}", 400),
            ]:
                headers = {"Host": host, "Origin": origin, "Cookie": cookie.split(";")[0]}
                assert client.get("/api/status", headers=headers).status_code == status, (host, origin)
        with door.client() as plain, pytest.raises(httpx.TransportError):
            plain.get(f"http://127.0.0.1:{door.port}/login")
        files["key"].write_text("half of a renewal")
        with door.client(verify=trust) as client:
            assert client.get("/login").status_code == 200
        with door.client(verify=certify(tmp_path)[1]) as client:
            assert client.get("/login").status_code == 200


def through_proxy(client="192.0.2.1", scheme="https"):
    return {"Host": NAME, "Origin": f"{scheme}://{NAME}", "X-Forwarded-For": client, "X-Forwarded-Proto": scheme}


def test_behind_a_proxy_the_browsers_address_and_scheme_count(station):
    with served(station, Web(behind_proxy=True, names=[NAME])) as door, door.client() as proxy:
        assert "Secure" in log_in(proxy, headers=through_proxy()).headers["Set-Cookie"]
        assert "https alone" in proxy.get("/login", headers=through_proxy(scheme="http")).json()["detail"]
        assert log_in(proxy, headers=through_proxy() | {"Origin": "https://other.test"}).status_code == 403
        door.app.state.logins._by_name._clock = lambda: 0
        claims = [through_proxy(f"198.51.100.{each}, 192.0.2.1") for each in range(6)]
        assert [log_in(proxy, password="wrong", headers=each).status_code for each in claims] == [401] * 5 + [429]
        assert log_in(proxy, headers=through_proxy("192.0.2.2")).status_code == 200


@pytest.mark.parametrize("settings", [{}, {"behind_proxy": True, "proxy_address": "192.0.2.7"}])
def test_only_the_proxy_is_believed(station, settings):
    with served(station, Web(names=[NAME], **settings)) as door, door.client() as other:
        assert log_in(other, headers=through_proxy()).status_code == 403


def test_a_proxy_that_the_settings_forgot_publishes_nothing(tmp_path):
    with (
        open_station(DataFolder(tmp_path), disc_analyser()) as station,
        served(station, Web(names=[NAME])) as door,
        door.client(headers={"Host": NAME}) as client,
    ):
        assert client.get("/api/results").status_code == 200
        refused = client.get("/api/results", headers={"X-Forwarded-For": "192.0.2.1"})
        assert (refused.status_code, "behind_proxy" in refused.text) == (403, True)
