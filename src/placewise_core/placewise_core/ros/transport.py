"""Lets Fast DDS receive large best-effort images.

By default they come through the camera's 512 KB of shared memory, which one VGA frame overflows. A receiver
that offers only UDP, with a large socket buffer, gets them all, with no change to the camera.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
OTHER_VARIABLES = ("FASTDDS_BUILTIN_TRANSPORTS", "ROS_DISCOVERY_SERVER")
PROFILE_FILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")
BUFFER_LIMIT = Path("/proc/sys/net/core/rmem_max")
LEAST_BUFFER, BUFFER = 2**21, 2**25
LOOPBACK = "<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>"
PROFILE = """<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors><transport_descriptor>
    <transport_id>large_udp</transport_id><type>UDPv4</type>
    <receiveBufferSize>{buffer}</receiveBufferSize>{interfaces}
  </transport_descriptor></transport_descriptors>
  <participant profile_name="placewise" is_default_profile="true"><rtps>
    <userTransports><transport_id>large_udp</transport_id></userTransports>
    <useBuiltinTransports>false</useBuiltinTransports>
    <defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>
  </rtps></participant>
</profiles>
"""


def socket_buffer() -> int:
    return min(int(BUFFER_LIMIT.read_text()), BUFFER) if BUFFER_LIMIT.exists() else 0


def loss_remedy() -> str:
    enlarge = f"run `sudo sysctl net.core.rmem_max={BUFFER}` and restart, or " * (socket_buffer() < BUFFER)
    return f"{enlarge}have the camera publish reliably, compressed or smaller"


@contextmanager
def large_messages() -> Iterator[None]:
    """For the ROS context that starts in this block. A DDS set-up of the user's own is left alone."""
    is_set_up = any(map(os.environ.get, PROFILE_VARIABLES + OTHER_VARIABLES))
    if is_set_up or any(Path(name).exists() for name in PROFILE_FILES) or socket_buffer() < LEAST_BUFFER:
        yield
        return
    with tempfile.NamedTemporaryFile("w", prefix="placewise-", suffix=".xml") as profile:
        profile.write(PROFILE.format(buffer=socket_buffer(), interfaces=LOOPBACK * _is_confined()))
        profile.flush()
        os.environ.update(dict.fromkeys(PROFILE_VARIABLES, profile.name))
        try:
            yield
        finally:
            for variable in PROFILE_VARIABLES:
                del os.environ[variable]


def _is_confined() -> bool:
    is_near = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") in ("LOCALHOST", "OFF")
    is_obeyed = os.environ.get("ROS_DISTRO") != "humble" and not os.environ.get("ROS_STATIC_PEERS")
    return os.environ.get("ROS_LOCALHOST_ONLY") == "1" or (is_near and is_obeyed)
