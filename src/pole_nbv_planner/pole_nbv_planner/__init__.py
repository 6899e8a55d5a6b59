"""Detects poles and plans where a lost robot should look next."""
