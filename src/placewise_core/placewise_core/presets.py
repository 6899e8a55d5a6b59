"""The names of the sets of methods."""

PRESETS = ("default", "fast", "paper")
