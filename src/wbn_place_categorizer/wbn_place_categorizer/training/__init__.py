"""Training a room model: views, cached features, the teacher, the loop and calibration."""
