# Copy this file, change it, and pass it as `config:=FILE`. docs/nodes.md lists every parameter.
/**:
  ros__parameters:
    base_frame: base_link
    # x y z roll pitch yaw on the base, in metres and radians. Empty takes it from tf_static.
    camera_mount: ""

/**/pole_nbv_planner:
  ros__parameters:
    # The circle round the base's origin that holds the whole robot, in metres.
    robot_radius: 0.25
    # Without a laser scan the robot only turns. Allow more only behind something else that stops it.
    allow_blind_moves: false
    auto_start: false
    # Turn on only if the laser's +inf always means that nothing is in range. RPLIDAR's marks failed readings.
    inf_is_valid: false
    # true or false. auto publishes the kind of Twist that the base subscribes to.
    enable_stamped_cmd_vel: auto
    max_speed: 0.3
    max_turn_rate: 1.0
    max_distance: 15.0
    max_time: 60.0

/**/sbow_localizer:
  ros__parameters:
    map_frame: map
    publish_initial_pose: true
    # map -> odom. Leave it off while AMCL publishes that.
    publish_tf: false
