"""The room networks: the default head, and those of the paper."""
