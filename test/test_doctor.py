from geometry_msgs.msg import TwistStamped
from helpers import placewise
from ros_harness import Robot
from sensor_msgs.msg import LaserScan

from placewise_sim.replay_robot import ReplayRobot


def examined(network, *arguments):
    doctor = network.start("placewise", "doctor", *arguments)
    network.wait(lambda: doctor.poll() is not None)
    return doctor.returncode, network.log()


def test_a_bad_device_and_map_are_both_named(tmp_path):
    result = placewise("doctor", "--no-ros", "--device", "cuda:99", "--map", tmp_path / "absent.map")
    assert result.returncode == 1
    assert "problem device: device 'cuda:99'" in result.stdout
    assert "ok      models" in result.stdout
    assert result.stderr == "placewise: put right: device, map\n"


def test_a_robot_in_order_passes(network, map_file, dusk):
    network.executor.add_node(ReplayRobot(dusk, 0, namespace=network.namespace))
    code, output = examined(network, "--map", map_file)
    assert code == 0, output
    assert f"images: 320x240 on {network.namespace}/camera/image_raw, reliable" in output
    assert all(f"ok      {subject}" in output for subject in ("map", "clock", "mount", "odometry"))


def test_each_fault_gets_its_remedy(network, day):
    robot, scans = Robot(network), network.probe.create_publisher(LaserScan, "scan", 1)
    network.probe.create_timer(0.1, lambda: robot.images.publish(robot.picture(day[0])))
    network.probe.create_timer(0.1, lambda: scans.publish(LaserScan()))
    network.listen(TwistStamped, "base")
    code, output = examined(
        network, "--ros-args", "-r", "cmd_vel:=base", "-p", "enable_stamped_cmd_vel:=false"
    )
    assert code == 1
    for remedy in (
        "use_sim_time is off",
        "set camera_mount",
        "robot_state_publisher",
        "enable_stamped_cmd_vel",
    ):
        assert remedy in output
