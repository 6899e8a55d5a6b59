"""The Placewise command line, its three nodes in one process, and launch files."""
