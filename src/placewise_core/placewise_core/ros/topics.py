"""Topic names that several packages use. All are relative, so a namespace keeps robots apart."""

IMAGE = "camera/image_raw"
CAMERA_INFO = "camera/camera_info"
ODOMETRY = "odom"
SCAN = "scan"
STATIC_TRANSFORMS = "tf_static"
VELOCITY = "cmd_vel"
CATEGORY = "wbn_place_categorizer/category"
LANDMARKS = "pole_nbv_planner/landmarks"
RELOCALIZE = "pole_nbv_planner/relocalize"
POSE = "sbow_localizer/pose"
STATUS = "sbow_localizer/status"

QUEUE = 10  # as a QoS, this depth means reliable and volatile
