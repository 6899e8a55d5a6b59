"""Comparing a view with keyframes."""
