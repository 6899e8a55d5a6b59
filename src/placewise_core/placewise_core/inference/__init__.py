"""The shared trunk and the runtimes that execute it."""
