"""From matches to a belief and a pose."""
