# The poles of a frame, best first. The header is that of the image.
std_msgs/Header header

Pole[] poles

# The chance of a pole in each quarter of the image, left to right, rounded to 0, 1/3, 2/3 or 1.
float32[4] landmark_vector
