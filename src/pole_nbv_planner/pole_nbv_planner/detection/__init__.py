"""Finding poles in a picture."""
