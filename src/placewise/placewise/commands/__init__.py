"""One module for each command. `placewise.cli` imports only the one that runs."""
