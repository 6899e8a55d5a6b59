from pathlib import Path

from setuptools import find_packages, setup

NAME = "placewise"

setup(
    name=NAME,
    version="0.2.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", [str(path) for path in Path("launch").glob("*.launch.py")]),
        (f"share/{NAME}/config", [str(path) for path in Path("config").iterdir()]),
        # Where `ros2 run` and launch files look; the console script is on PATH.
        (f"lib/{NAME}", ["scripts/placewise"]),
    ],
    package_data={NAME: ["templates/*"]},
    entry_points={"console_scripts": ["placewise = placewise.cli:main"]},
)
