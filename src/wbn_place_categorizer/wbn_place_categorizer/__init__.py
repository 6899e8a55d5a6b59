"""Tells what kind of room a camera sees, with Weighted Batch Normalization."""
