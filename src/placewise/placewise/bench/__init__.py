"""The timings of `placewise bench`: each part yields figures."""
