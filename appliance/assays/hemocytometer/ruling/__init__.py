"""Finding a chamber's ruling in a picture, and reading the scale from it."""
