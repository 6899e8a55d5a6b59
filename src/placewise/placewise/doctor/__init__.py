"""The checks of `placewise doctor`."""
