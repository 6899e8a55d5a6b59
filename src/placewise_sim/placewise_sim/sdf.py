"""Writes a world, with the robot in it, for Gazebo."""

from dataclasses import dataclass
from pathlib import Path

import jinja2
import numpy as np
from scipy.spatial import ConvexHull

from placewise_core.cameras import Camera, Mount
from placewise_core.geometry import Pose
from placewise_sim import MOUNTS, WORLD_FILE
from placewise_sim.worlds.scenery import ROBOT_RADIUS, Scenery

CAMERA = Camera(320, 240, fx=228.0, fy=228.0, cx=160.0, cy=120.0)
CAMERA_MOUNT = Mount(*MOUNTS["camera_link"], 0, 0, 0)
WORLD_NAME = "placewise"
STEP_SECONDS = 0.01
CLUMP_CORNERS = 32
LASER_MOUNT = Mount(*MOUNTS["laser"], 0, 0, 0)


@dataclass(frozen=True)
class Rig:
    frame_rate: float = 5.0
    scan_rate: float = 5.0  # 0 for no laser
    sees_poles: bool = False  # a second camera gives their masks
    anti_aliasing: int = 4  # 0 renders a third faster without a GPU
    speed: float = 0.0  # simulated seconds in a real one; 0 for as many as possible


def write_world(scenery: Scenery, start: Pose, rig: Rig) -> Path:
    templates = jinja2.Environment(loader=jinja2.PackageLoader("placewise_sim"), autoescape=True)
    text = templates.get_template("world.sdf.jinja").render(
        name=WORLD_NAME,
        step=STEP_SECONDS,
        scenery=scenery,
        light=scenery.condition,
        start=start,
        rig=rig,
        camera=CAMERA,
        mount=CAMERA_MOUNT,
        field_of_view=2 * CAMERA.bearing(0),
        radius=ROBOT_RADIUS,
        laser=LASER_MOUNT,
        clump=_write_clump(scenery.folder / "clump.obj"),
    )
    world = scenery.folder / WORLD_FILE.name
    world.write_text(text)
    return world


def _write_clump(path: Path) -> Path:
    """A rough ball of unit diameter."""
    turns, up = 2.4 * np.arange(CLUMP_CORNERS), np.linspace(-1, 1, CLUMP_CORNERS)
    corners = np.column_stack([np.sqrt(1 - up**2) * np.cos(turns), np.sqrt(1 - up**2) * np.sin(turns), up])
    lines = [f"{kind} {x / 2} {y / 2} {z / 2}" for kind in ("v", "vn") for x, y, z in corners]
    for face in ConvexHull(corners).simplices:
        outward = face if np.linalg.det(corners[face]) > 0 else face[::-1]
        lines.append("f " + " ".join(f"{corner + 1}//{corner + 1}" for corner in outward))
    path.write_text("\n".join(lines) + "\n")
    return path
