# What sim.launch.py changes: the robot searches without waiting for a goal, and a slow Gazebo gets more time.
/**/pole_nbv_planner:
  ros__parameters:
    auto_start: true
    max_time: 150.0
