"""One module a topic. Each has `measure(bench) -> list[Table]`; a new module is found by itself."""
