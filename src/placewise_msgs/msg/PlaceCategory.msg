# The kind of place that a frame shows. The header is that of the image.
std_msgs/Header header

# One of `classes`, or "unknown" for a bare wall, a dark frame or an unfamiliar kind of place.
string category
float32 confidence

# The probability that the place is none of `classes`.
float32 unfamiliarity

# The probabilities of the classes if it is one of them.
string[] classes
float32[] probabilities

# How much the frame resembles each training domain: the weights of Weighted Batch Normalization.
string[] domains
float32[] domain_weights
