"""Reports problems on /diagnostics, and in the log when they begin."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header

from placewise_core.ros.health import Problem
from placewise_core.ros.topics import DIAGNOSTICS, QUEUE

HARDWARE_ID = "placewise"


class Report(NamedTuple):
    node: Node
    part: str
    values: Mapping[str, object]
    problems: Iterable[Problem]


class Diagnostics:
    def __init__(self, host: Node) -> None:
        self._host, self._publisher = host, host.create_publisher(DiagnosticArray, DIAGNOSTICS, QUEUE)
        self._logged: dict[str, set[str]] = {}

    def close(self) -> None:
        self._host.destroy_publisher(self._publisher)

    def publish(self, reports: Iterable[Report]) -> None:
        header = Header(stamp=self._host.get_clock().now().to_msg())
        self._publisher.publish(DiagnosticArray(header=header, status=list(map(self._status, reports))))

    def _status(self, report: Report) -> DiagnosticStatus:
        name, problems = f"{report.node.get_fully_qualified_name()[1:]}: {report.part}", dict(report.problems)
        for subject, sentence in problems.items():
            if subject not in self._logged.get(name, ()):
                report.node.get_logger().warning(sentence)
        self._logged[name] = set(problems)
        return DiagnosticStatus(
            level=DiagnosticStatus.WARN if problems else DiagnosticStatus.OK,
            name=name,
            message=". ".join(problems.values()) or "OK",
            hardware_id=f"{HARDWARE_ID} {report.node.get_namespace()}",
            values=[KeyValue(key=key, value=str(value)) for key, value in report.values.items()],
        )
