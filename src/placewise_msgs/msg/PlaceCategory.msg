# The kind of place that a frame shows. The header is that of the image.
std_msgs/Header header

# One of `classes`, or "unknown" for a frame with nothing in it.
string category
float32 confidence

string[] classes
float32[] probabilities

# How much the frame resembles each training domain: the weights of Weighted Batch Normalization.
string[] domains
float32[] domain_weights
