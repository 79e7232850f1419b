"""The `scopeside` command. Each command imports what it needs when it runs, so that starting is quick."""
