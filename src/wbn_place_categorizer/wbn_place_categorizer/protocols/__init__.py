"""The experiments of Mancini et al. (2018), section IV."""
