"""The running instrument: takes what its sources offer, analyses it and keeps the results."""
