"""`placewise doctor`."""

import importlib.util
from argparse import Namespace

from placewise.commands.inputs import given_mount
from placewise.doctor.computer import check_computer
from placewise.doctor.findings import Finding
from placewise_core.errors import PlacewiseError


def run(options: Namespace) -> None:
    findings: list[Finding] = []

    def report(finding: Finding) -> None:
        findings.append(finding)
        print(f"{finding.verdict:8}{finding.subject}: {finding.text}", flush=True)

    keyframes = check_computer(options.map, options.device, options.preset, report)
    if not options.no_ros and not importlib.util.find_spec("rclpy"):
        report(Finding("note", "ROS", "not found; source its setup.bash to check topics too"))
    elif not options.no_ros:
        from placewise.doctor.robot import check_robot

        check_robot(options.ros_args, keyframes, given_mount(options), report)
    if failed := [finding.subject for finding in findings if finding.verdict == "problem"]:
        raise PlacewiseError(f"put right: {', '.join(failed)}")
