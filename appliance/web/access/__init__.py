"""Who may come in: the accounts, their sessions, and the gate before every route."""
