"""Whole slides take minutes, so each is a job: copied by one thread, and analysed by processes of its own."""
