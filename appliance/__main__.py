"""`python -m appliance` is the `scopeside` command."""

from appliance.cli.main import app

app(prog_name="scopeside")
