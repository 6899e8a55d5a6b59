"""Choosing and making the move to the next view."""
