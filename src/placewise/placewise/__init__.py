"""The Placewise command line, its three nodes in one process, and launch files."""

__version__ = "0.2.0"
