"""The manual covers all that a user can type."""

import re
from pathlib import Path

import pytest
import typer

from appliance.assays.registry import assay_names, load_assay
from appliance.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = sorted(ROOT.glob("docs/*.md"))
COMMANDS = typer.main.get_command(app).commands
COMMANDS |= {
    f"{name} {inner}": each
    for name, group in COMMANDS.items()
    for inner, each in getattr(group, "commands", {}).items()
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_and_its_options_are_documented(name):
    """An option may be documented on any page, and a command's section lists none that it lacks."""
    assert f"scopeside {name.split()[0]}" in (ROOT / "docs" / "command-line.md").read_text()
    manual = "\n".join(page.read_text() for page in PAGES)
    assert f"scopeside {name}" in manual
    sections = [each for each in re.split(r"^##? ", manual, flags=re.MULTILINE) if each.startswith(f"{name}\n")]
    options = [each for each in COMMANDS[name].params if each.opts[0].startswith("--")]
    names = {each.opts[0] for each in options}
    assert set(re.findall(r"^\| `(--[a-z-]+)", "\n".join(sections), re.MULTILINE)) <= names
    assert names <= set(re.findall(r"`(--[a-z-]+)", manual))
    assert all(each.help for each in options)


@pytest.mark.parametrize("name", assay_names())
def test_an_assay_has_a_page_with_its_settings_methods_labels_and_summary(name):
    assay, page = load_assay(name), (ROOT / "docs" / f"{name}.md").read_text()
    words = [*assay.settings.model_fields, *assay.methods]
    words += [label.name for label in assay.labels] + [quantity.key for quantity in assay.quantities]
    assert [word for word in words if not re.search(rf"`(--\w+ )?{word}[`=]", page)] == []
    assert all(field.title and field.description for field in assay.settings.model_fields.values())


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in (ROOT / "README.md").read_text()] == []


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *PAGES, *ROOT.glob("models/**/README.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
