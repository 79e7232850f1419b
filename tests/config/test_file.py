"""The settings file gives what was meant, or a message with the key and the line."""

import re
from pathlib import Path

import pytest

from appliance.config.file import Config, read_config
from appliance.daemon.bench import Bench
from appliance.daemon.launch import bench_analyser, check_folders
from appliance.errors import UsageError
from appliance.store import protocols
from appliance.store.data_folder import DataFolder
from appliance.store.database import open_writer

EXAMPLE = (Path(__file__).parents[2] / "systemd/scopeside.toml").read_text()
SWITCHED_ON = re.sub(r"^#(?=\S)", "", EXAMPLE, flags=re.MULTILINE)
PLAIN = '# 0.3 µm\ndata = "data"\n\n[[folder]]\npath = "Müller"\n'


@pytest.fixture(scope="module")
def writer(tmp_path_factory):
    with open_writer(DataFolder(tmp_path_factory.mktemp("data"))) as writer:
        with writer.transaction() as db:
            recipe = protocols.Recipe(assay="hemocytometer", method="net", settings={})
            protocols.save_protocol(db, "Trypan blue 1+1", recipe)
        yield writer


@pytest.fixture
def load(tmp_path, writer):
    def load(text, encoding="utf-8", options=None):
        (tmp_path / "s.toml").write_bytes(text.encode(encoding))
        config = read_config(tmp_path / "s.toml").overruled(options or {})
        with writer.alone() as db:
            check_folders(config, Bench(bench_analyser(config, writer.folder), writer.folder), db)
        return config

    yield load
    bench_analyser(Config(), writer.folder)  # [compute] holds for the whole process


def test_the_example_loads_and_shows_every_key(load):
    assert [each.path for each in load(EXAMPLE).folder] == [Path("/srv/scopeside/inbox")]
    config = load(SWITCHED_ON)
    for sections in ([config], config.folder, [config.web], [config.storage], [config.compute]):
        assert set().union(*(each.model_fields_set for each in sections)) == set(type(sections[0]).model_fields)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_works_and_its_paths_start_beside_it(load, tmp_path, encoding):
    config = load(PLAIN.replace("\n", "\r\n"), encoding)
    assert (config.data, config.folder[0].path) == (tmp_path / "data", tmp_path / "Müller")


def test_another_encoding_is_named(load):
    with pytest.raises(UsageError, match="line 1: this is not UTF-8"):
        load(PLAIN, "cp1252")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('asay = "nuclei"', "line 6: folder.asay: there is no such key; did you mean assay?"),
        ('data = "d"', "line 6: folder.data: this key belongs at the top"),
        ('path = "b"', "line 6: path: it is given twice"),
        ("assay = nuclei", "line 6: assay: put text between quotes"),
        ("assay = “nuclei”", "line 6: assay: use straight quotes"),
        ("um_per_px = 0,3", "line 6: um_per_px: write a number with a decimal point"),
        ("um_per_px = 0", "line 6: folder.um_per_px: it should be greater"),
        ("poll = True", "line 6: poll: write true or false"),
        ('assay = "nucleus"', "line 6: folder.assay: "),
        ('method = "best"', "line 6: folder.method: "),
        ('sample_pattern = "{side}"', "line 6: folder.sample_pattern: "),
        ('protocol = "Trypan blue"', "line 6: folder.protocol: there is no protocol 'Trypan blue'; did you mean"),
        ('protocol = "Trypan blue 1+1"\nassay = "nuclei"', "line 7: folder.assay: the protocol"),
        ("settings = {dilution = -1}", "line 6: folder.settings.dilution: "),
        (r'output = "C:\Users\lab"', "line 6: output: write a path with /"),
        (r'output = "results\new"', "line 6: folder.output: write the path with /"),
        (r"output = '\\nas\lab'", "line 6: folder.output: this is another machine's path"),
        ('output = ""', "line 6: folder.output: the path is empty"),
        ('[[folder]]\npath = "./Müller/"', "line 7: folder.path: the folder"),
        ('\n[[folder]]\nassay = "nuclei"', "line 7: folder.path: this key must be given"),
        ("[settings]\n# a comment\ndillution = 2", "line 8: settings.dillution: hemocytometer has no setting"),
        ("[settings]\ndilution = true", "line 7: settings.dilution: "),
        ("[storage]\nkeep_days = true", "line 7: storage.keep_days: this takes a whole number"),
        ('[web]\nnames = [\n"a",\n]\nport = "80"', "line 10: web.port: this takes a whole number"),
        ('[web]\nnames = [\n"a",\nport = 80', "line 7: names: this is not TOML"),
        ("[wbe]", "line 6: wbe: there is no such key; did you mean web?"),
        ('[compute]\nprovider = "GPU"', "line 7: compute.provider: "),
    ],
)
def test_a_mistake_names_its_key_and_line(load, lines, message):
    with pytest.raises(UsageError, match=re.escape(f"s.toml, {message}")):
        load(PLAIN + lines)


def test_an_option_wins_and_its_mistake_is_not_blamed_on_the_file(load):
    text = "[settings]\ndilution = 2\n[web]\nport = 80\nnames = ['scope']"
    config = load(text, options={("settings", "dilution"): "5", ("web", "port"): 0, ("data",): None})
    assert (config.settings, config.web.port, config.web.names) == ({"dilution": "5"}, 0, ("scope",))
    with pytest.raises(UsageError, match=r"^dilution=x"):
        load(text, options={("settings", "dilution"): "x"})
