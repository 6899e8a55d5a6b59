# What sim.launch.py changes: the robot searches without waiting for a goal, and Gazebo's laser never fails.
/**/pole_nbv_planner:
  ros__parameters:
    auto_start: true
    inf_is_valid: true
