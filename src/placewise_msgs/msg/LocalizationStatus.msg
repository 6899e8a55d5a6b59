# What the localizer believes after a frame. The header is that of the image.
std_msgs/Header header

string SEARCHING="searching"
string LOCALIZED="localized"
string state

# Probability that the robot is at the best candidate.
float32 confidence

# Probability that the robot is nowhere on the map.
float32 off_map

# The shape of the belief, for planning. None of it depends on how the place looks.
# How well this view alone fits the best candidate, from 0 to 1.
float32 match
# Of the belief over places, in nats.
float32 entropy
# Of the best candidate's position, in metres; infinite if the map cannot refine one.
float32 deviation
# Radians to the left, to the mapped route a little way ahead of the best candidate.
float32 route_bearing

# The best candidate, filled in while searching too. Navigate only by the `pose` topic.
string recording
string keyframe
uint32 keyframe_index
string map_frame
float64 x
float64 y
float64 yaw

# How far right the scene lies in the frame compared with the keyframe, in pixels of the source image.
float32 offset_px

# The likeliest places, best first: the index of a keyframe at each, and its probability.
uint32[] candidate_keyframes
float32[] candidate_probabilities

# One word for why the state is what it is. docs/localizer.md lists them.
string reason

# The floor of the best candidate; empty if it has no name.
string floor

# Whether this fix is proven well enough to seed AMCL or to end a search.
bool verified
