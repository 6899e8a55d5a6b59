"""Set-up behind ./run: pixi, the environment, the colcon build. Needs only the standard library."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STATE = ROOT / ".pixi"
PIXI = STATE / "pixi" / "bin" / "pixi"
GZ = STATE / "bin" / "gz"
INSTALL_PIXI = """
import asyncio, sys, rattler
async def install():
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["pixi 0.69.*"], virtual_packages=system)
    await rattler.install(records, sys.argv[1], show_progress=False)
asyncio.run(install())
"""
PYTHON_PREFIX = r'(?<=[";])/[^";]*(?=/(include|lib)/python3)'
SHORTCUTS = {
    "demo": ["placewise", "demo"],
    "test": ["bash", str(ROOT / "environment" / "check.sh")],
}
# A sourced system ROS would mix its libraries with ours.
FOREIGN_PATHS = ["AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH", "COLCON_PREFIX_PATH", "PYTHONHOME", "PYTHONPATH"]


def has_nvidia_gpu() -> bool:
    return (
        bool(shutil.which("nvidia-smi"))
        and b"GPU 0" in subprocess.run(["nvidia-smi", "-L"], capture_output=True).stdout
    )


def install_pixi() -> None:
    venv = STATE / "bootstrap"
    python = venv / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True, stdout=sys.stderr)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "py-rattler==0.30.*"], check=True)
    subprocess.run([python, "-c", INSTALL_PIXI, PIXI.parent.parent], check=True)


def write_gz_command() -> None:
    """A `gz` that activates Gazebo's own environment first."""
    command = [str(PIXI), "shell-hook", "--shell", "bash", "--no-completions", "--environment", "gazebo"]
    hook = subprocess.check_output(command, cwd=ROOT, text=True)
    GZ.parent.mkdir(exist_ok=True)
    GZ.write_text(f'#!/usr/bin/env bash\nunset PYTHONPATH\n{hook}\nexec "$CONDA_PREFIX/bin/gz" "$@"\n')
    GZ.chmod(0o755)


def install_environment(name: str) -> None:
    if not PIXI.exists():
        install_pixi()
    subprocess.run([PIXI, "install", "--environment", name, "--environment", "gazebo"], check=True, cwd=ROOT)
    write_gz_command()
    # The ROS wheels name the include folders of the machine that built them.
    prefix = STATE / "envs" / name
    for export in prefix.glob("share/*/cmake/*generator_pyExport.cmake"):
        text = re.sub(PYTHON_PREFIX, lambda _: str(prefix), export.read_text())
        export.unlink()  # it is a hard link into the package cache
        export.write_text(text)
    hook = subprocess.check_output([PIXI, "shell-hook", "--json", "--environment", name], cwd=ROOT)
    (prefix / "activation.json").write_bytes(hook)


def activated(name: str) -> dict[str, str]:
    prefix = STATE / "envs" / name
    variables = {key: value for key, value in os.environ.items() if key not in FOREIGN_PATHS}
    variables.update(json.loads((prefix / "activation.json").read_text())["environment_variables"])
    variables.update(
        PATH=f"{GZ.parent}:{prefix / 'bin'}:{os.environ['PATH']}",
        LD_LIBRARY_PATH=re.sub(r"/opt/ros/[^:]*:?", "", os.environ.get("LD_LIBRARY_PATH", "")),
        AMENT_PREFIX_PATH=str(prefix),
        CMAKE_PREFIX_PATH=str(prefix),
        PYTHONNOUSERSITE="1",
        RMW_IMPLEMENTATION="rmw_fastrtps_cpp",
    )
    variables.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    variables.setdefault("GZ_IP", "127.0.0.1")
    variables.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    return variables


def build_workspace(name: str) -> None:
    space = STATE / "colcon" / name
    shutil.rmtree(space, ignore_errors=True)
    space.mkdir(parents=True)
    python = STATE / "envs" / name / "bin" / "python"
    command = ["colcon", "--log-level", "error", "build", "--symlink-install", "--merge-install"]
    command += ["--base-paths", str(ROOT / "src"), str(ROOT / "environment" / "tf2_msgs")]
    command += ["--event-handlers", "console_direct-"]
    command += ["--cmake-args", "-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={python}", "-Wno-dev"]
    subprocess.run(command, check=True, cwd=space, env=activated(name), stdout=sys.stderr)


def run_if_changed(step: Callable[[str], None], name: str, files: list[Path], listing: list[Path]) -> None:
    """Run a set-up step unless it last succeeded with the same file contents and listing."""
    digest = hashlib.sha256(repr((ROOT, sorted(listing), [f.read_bytes() for f in sorted(files)])).encode())
    stamp = STATE / f"{step.__name__}.{name}.done"
    if not stamp.exists() or stamp.read_text() != digest.hexdigest():
        print(f"./run: {step.__name__.replace('_', ' ')} ({name})", file=sys.stderr, flush=True)
        stamp.unlink(missing_ok=True)
        step(name)
        stamp.write_text(digest.hexdigest())


def find(*patterns: str) -> list[Path]:
    return [path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file()]


def main(arguments: list[str]) -> None:
    name = os.environ.get("PLACEWISE_ENVIRONMENT") or ("cuda" if has_nvidia_gpu() else "default")
    manifests = find("pyproject.toml", "environment/*.json")
    recipes = find("src/*/package.xml", "src/*/setup.*", "src/*/CMakeLists.txt", "src/placewise_msgs/*/*")
    STATE.mkdir(exist_ok=True)
    with (STATE / "run.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            run_if_changed(install_environment, name, manifests, [])
            run_if_changed(build_workspace, name, manifests + recipes, find("launch/*", "config/*"))
        except subprocess.CalledProcessError as error:
            sys.exit(f"./run: set-up stopped because {error.cmd[0]} failed; its message is above")
    space = STATE / "colcon" / name / "install"
    command = SHORTCUTS.get(arguments[0], arguments[:1]) + arguments[1:]
    script = 'source "$0/local_setup.bash" && exec "$@"'
    os.execvpe("bash", ["bash", "-c", script, str(space), *command], activated(name))
