# A pole, in pixels of the source image.
float32 x
float32 y_top
float32 y_bottom

# From 0 to 1.
float32 score

# Radians to the left of the optical axis; NaN without camera info.
float32 bearing
