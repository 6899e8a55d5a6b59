"""Finds the keyframes that resemble a view."""
