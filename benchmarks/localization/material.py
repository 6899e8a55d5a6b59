"""Drives with their features. A cache folder keeps those, and the simulated drives, for the next run."""

import pickle
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from placewise.sightings import Lookout
from placewise_core.frames import Frame
from placewise_core.images import coarse_picture, network_input
from placewise_core.inference.heads import COARSE, LOCAL_FEATURES, PICTURE
from placewise_core.recordings.folder import ImageFolder
from placewise_sim import recorder
from placewise_sim.isolation import isolate
from sbow_localizer.maps.building import Sighting


class Material:
    def __init__(self, data: Path, cache: Path, preset: str = "default") -> None:
        self.data, self.preset, self._cache = data, preset, cache
        cache.mkdir(parents=True, exist_ok=True)

    def drive(self, name: str | Path, warp: Callable[[Frame], Frame] | None = None) -> list[Sighting]:
        folder = self.data / name
        frames: Iterable[Frame] = ImageFolder(folder)
        frames = list(map(warp, frames) if warp else frames)
        label = "_".join([*folder.parts[-2:], warp.__name__ if warp else "", self.preset])
        if not (path := self._cache / f"{label}.features").exists():
            seen = self._lookout.watch(frames)
            kept = [(f[LOCAL_FEATURES].astype(np.float16), f[PICTURE].shape, poles) for _, f, poles in seen]
            path.write_bytes(pickle.dumps(kept))
        return [
            _sighting(frame, *rest)
            for frame, rest in zip(frames, pickle.loads(path.read_bytes()), strict=True)
        ]

    def simulated(self, world: str, seed: int, condition: str, left: float) -> list[Sighting]:
        """A lap in Gazebo, `left` metres beside the centre line, with scans and drifting odometry."""
        folder = self._cache.absolute() / f"{world}{seed}_{condition}_{left:.1f}"
        if not folder.exists():
            isolate()
            recorder.save_drive(folder, recorder.drive(world, seed, condition, left=left))
        return self.drive(folder)

    @cached_property
    def _lookout(self) -> Lookout:
        return Lookout(preset=self.preset)


def _sighting(frame: Frame, patches: np.ndarray, shape: tuple[int, ...], poles: list) -> Sighting:
    picture = network_input(frame.image, frame.rectifier, shape[1::-1])
    features = {LOCAL_FEATURES: patches.astype(np.float32), PICTURE: picture, COARSE: coarse_picture(picture)}
    return frame, features, poles
