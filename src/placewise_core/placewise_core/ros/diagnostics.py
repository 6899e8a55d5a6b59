"""Reports problems on /diagnostics, and in the log when they begin."""

import math
import re
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header

from placewise_core.ros.health import Problem
from placewise_core.ros.topics import DIAGNOSTICS, QUEUE

HARDWARE_ID = "placewise"
OVER_AFTER_SECONDS = 60.0


class ProblemLog:
    """Keeps a problem to one line of the log, even if it comes and goes or its figures change."""

    def __init__(self) -> None:
        self._last_seen: dict[str, float] = {}

    def is_news(self, subject: str) -> bool:
        subject, now = re.sub(r"[\d.]+", "", subject), time.monotonic()
        before, self._last_seen[subject] = self._last_seen.get(subject, -math.inf), now
        return now - before > OVER_AFTER_SECONDS


class Report(NamedTuple):
    node: Node
    part: str
    values: Mapping[str, object]
    problems: Iterable[Problem]
    speakers: Mapping[str, Node] = {}  # the node that logs a subject, if that is another


class Diagnostics:
    def __init__(self, host: Node, log: ProblemLog) -> None:
        self._host, self._publisher = host, host.create_publisher(DiagnosticArray, DIAGNOSTICS, QUEUE)
        self._log = log

    def close(self) -> None:
        self._host.destroy_publisher(self._publisher)

    def publish(self, reports: Iterable[Report]) -> None:
        header = Header(stamp=self._host.get_clock().now().to_msg())
        self._publisher.publish(DiagnosticArray(header=header, status=list(map(self._status, reports))))

    def _status(self, report: Report) -> DiagnosticStatus:
        name, problems = f"{report.node.get_fully_qualified_name()[1:]}: {report.part}", dict(report.problems)
        for subject, sentence in problems.items():
            if self._log.is_news(f"{report.part} {subject}"):
                report.speakers.get(subject, report.node).get_logger().warning(sentence)
        return DiagnosticStatus(
            level=DiagnosticStatus.WARN if problems else DiagnosticStatus.OK,
            name=name,
            message=". ".join(problems.values()) or "OK",
            hardware_id=f"{HARDWARE_ID} {report.node.get_namespace()}",
            values=[KeyValue(key=key, value=str(value)) for key, value in report.values.items()],
        )
