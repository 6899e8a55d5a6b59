"""Finds a camera on a map from another season or light, with a spatial bag of words."""
