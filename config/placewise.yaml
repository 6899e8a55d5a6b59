# Copy this file, change it, and pass it as `config:=FILE`. docs/nodes.md lists every parameter.
/**/pole_nbv_planner:
  ros__parameters:
    # The planner sees no obstacles. Allow it to drive only behind a collision monitor or in simulation.
    allow_blind_moves: false
    auto_start: false
    enable_stamped_cmd_vel: false
    max_speed: 0.25
    max_acceleration: 0.5
    max_distance: 10.0
    max_time: 60.0

/**/sbow_localizer:
  ros__parameters:
    map_frame: map
