"""Frames, recordings, the shared trunk, the inference runtime and the node base of Placewise."""
