"""The validation report for a lab's quality file."""
