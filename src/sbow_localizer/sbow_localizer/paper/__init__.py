"""The localizer as Tanaka (2021) published it."""
