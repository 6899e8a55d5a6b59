"""The experiment of Tanaka (2021): learning the next step along a recording."""
