"""Keeps simulated robots away from real ones."""

import os
import secrets
import socket
import uuid

# Domains above 101 collide with Linux's ephemeral ports; low ones are what robots tend to use.
PRIVATE_DOMAINS = range(50, 102)
DDS_FIRST_PORT, DDS_PORTS_PER_DOMAIN = 7410, 250


def isolate() -> None:
    """Confine this process and its children to loopback, an unused ROS domain and a new Gazebo partition."""
    for variable in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY", "GZ_RELAY"):
        os.environ.pop(variable, None)
    for variable in ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE", "CYCLONEDDS_URI"):
        os.environ.pop(variable, None)
    if os.environ.get("ROS_DISTRO") == "humble":  # it has no discovery range
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    others = [d for d in PRIVATE_DOMAINS if str(d) != os.environ.get("ROS_DOMAIN_ID") and _is_unused(d)]
    os.environ.update(
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
        ROS_DOMAIN_ID=str(secrets.choice(others)),
        GZ_IP="127.0.0.1",
        GZ_PARTITION=f"placewise_{uuid.uuid4().hex}",
    )


def _is_unused(domain: int) -> bool:
    """The first DDS participant of a domain on this host holds this port."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            probe.bind(("127.0.0.1", DDS_FIRST_PORT + DDS_PORTS_PER_DOMAIN * domain))
        except OSError:
            return False
    return True
