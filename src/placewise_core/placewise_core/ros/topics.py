"""Topic names that several packages use. Nearly all are relative, so a namespace keeps robots apart."""

IMAGE = "camera/image_raw"
COMPRESSED = f"{IMAGE}/compressed"
CAMERA_INFO = "camera/camera_info"
ODOMETRY = "odom"
SCAN, OCCUPANCY_GRID = "scan", "map"
TRANSFORMS, STATIC_TRANSFORMS = "tf", "tf_static"
TRUE_POSE, TRUE_ROOM = "ground_truth/pose", "ground_truth/room"
INITIAL_POSE, AMCL_POSE = "initialpose", "amcl_pose"
VELOCITY = "cmd_vel"
CATEGORY = "wbn_place_categorizer/category"
LANDMARKS = "pole_nbv_planner/landmarks"
RELOCALIZE = "pole_nbv_planner/relocalize"
POSE = "sbow_localizer/pose"
STATUS = "sbow_localizer/status"

CLOCK, DIAGNOSTICS = "/clock", "/diagnostics"

NODE_NAMES = ("wbn_place_categorizer", "pole_nbv_planner", "sbow_localizer")
PLAYER = "placewise_player"  # the node of `bag play`
QUEUE = 10  # as a QoS, this depth means reliable and volatile
