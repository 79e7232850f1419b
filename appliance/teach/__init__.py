"""Methods that a lab teaches on the device. Only `lesson` and what it imports need scikit-learn."""
