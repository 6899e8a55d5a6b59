"""The layouts of TUM RGB-D, OpenLORIS-Scene and EuRoC, whose poses come at 10 Hz between images at 2 Hz."""

import shutil

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from placewise_core.cameras import Mount, lifted
from placewise_core.errors import FileError
from placewise_core.recordings import open_recording

FRAMES, START = range(36, 46), 1_403_636_000
MOUNT = Mount(0.2, -0.05, 0.9, 0, 0.1, 0)


def rows(track, mount=None):
    """TUM rows, none at the stamp of an image."""
    mount = np.eye(4) if mount is None else mount
    for time in np.arange(FRAMES[0] - 0.9, FRAMES[-1] + 1, 0.2):
        pose = lifted(track[int(time)].towards(track[int(time) + 1], time % 1)) @ mount
        yield [START + time / 2, *pose[:3, 3], *Rotation.from_matrix(pose[:3, :3]).as_quat()]


def copy_images(day, folder, name=lambda stamp: f"{stamp:.6f}"):
    folder.mkdir(parents=True)
    return [shutil.copy(day.images[index], folder / f"{name(START + index / 2)}.jpg") for index in FRAMES]


def assert_poses(recording, day):
    for frame, index in zip(recording, FRAMES, strict=True):
        assert frame.stamp == pytest.approx(START + index / 2, abs=1e-4)
        assert frame.true_pose == pytest.approx(day.poses[index], abs=0.02)


@pytest.mark.parametrize("is_listed", [True, False])
def test_tum(day, tmp_path, is_listed):
    folder = tmp_path / "rgbd_dataset_freiburg2_hall"
    images = copy_images(day, folder / "rgb")
    if is_listed:
        (folder / "rgb.txt").write_text(
            "# color images\n" + "".join(f"{p.stem} rgb/{p.name}\n" for p in images)
        )
    optical = Mount(0, 0, 1, 0, 0.6, 0).matrix(is_optical=True)
    np.savetxt(
        folder / "groundtruth.txt",
        list(rows(day.poses, optical)),
        "%.4f",
        header="timestamp tx ty tz qx qy qz qw",
    )
    assert_poses(recording := open_recording(folder), day)
    assert recording.optics.camera.fx == 520.9


def test_a_plain_folder_with_stamped_names_takes_poses_of_any_rate(day, tmp_path):
    copy_images(day, folder := tmp_path / "drive")
    np.savetxt(folder / "poses.txt", poses := np.array(list(rows(day.poses))), "%.4f")
    assert_poses(open_recording(folder), day)
    np.savetxt(folder / "poses.txt", np.delete(poses, slice(12, 24), axis=0), "%.4f")
    assert [bool(frame.true_pose) for frame in open_recording(folder)] == [1, 1, 0, 0, 1, 1, 1, 1, 1, 1]
    np.savetxt(folder / "poses.txt", poses - np.eye(8)[0] * 3600, "%.4f")
    with pytest.raises(FileError, match="its rows are stamped from"):
        open_recording(folder)


def test_openloris(day, tmp_path):
    images = copy_images(day, tmp_path / "color")
    (tmp_path / "color.txt").write_text("".join(f"{path.stem} color/{path.name}\n" for path in images))
    np.savetxt(tmp_path / "groundtruth.txt", list(rows(day.poses)), "%.6f")
    np.savetxt(
        tmp_path / "odom.txt", [row + [0] * 6 for row in rows(day.odometry)], "%.6f", header="Time px py pz"
    )
    (tmp_path / "sensors.yaml").write_text(
        "%YAML:1.0\nd400_color_optical_frame:\n   width: 320\n   height: 240\n"
        "   intrinsics: !!opencv-matrix\n      rows: 1\n"
        "      data: [ 2.28e+02, 160.,\n          229., 120. ]\n"
    )
    (tmp_path / "trans_matrix.yaml").write_text(
        "%YAML:1.0\ntrans_matrix:\n   -\n      parent_frame: base_link\n"
        "      child_frame: d400_color_optical_frame\n"
        f"      matrix: !!opencv-matrix\n         data: {MOUNT.matrix(is_optical=True).ravel().tolist()}\n"
    )
    assert_poses(recording := open_recording(tmp_path), day)
    assert recording.optics.camera[:6] == (320, 240, 228, 229, 160, 120)
    assert recording.optics.mount == pytest.approx(MOUNT, abs=1e-5)
    assert recording[3].odometry == pytest.approx(day.odometry[FRAMES[3]], abs=0.02)


def test_euroc(day, tmp_path):
    root, in_body = tmp_path / "mav0", Mount(0.02, 0.06, 0, 0, 0, np.pi / 2).matrix()
    copy_images(day, root / "cam0" / "data", lambda stamp: f"{round(stamp * 1e9)}")
    (root / "cam0" / "sensor.yaml").write_text(
        f"%YAML:1.0\nT_BS:\n  data: {in_body.ravel().tolist()}\nresolution: [320, 240]\n"
        "intrinsics: [228, 228, 160, 120] #fu, fv, cu, cv\ndistortion_model: radial-tangential\n"
        "distortion_coefficients: [-0.28, 0.07, 0.0002, 1.7e-05]\n"
    )
    bodies = rows(day.poses, Mount(0, 0, 1, 0, 0, 0).matrix(is_optical=True) @ np.linalg.inv(in_body))
    (root / "state_groundtruth_estimate0").mkdir()
    table = [[stamp * 1e9, x, y, z, qw, qx, qy, qz, *[0] * 9] for stamp, x, y, z, qx, qy, qz, qw in bodies]
    np.savetxt(
        root / "state_groundtruth_estimate0" / "data.csv", table, "%.6f", ",", header="timestamp, p_RS_R_x"
    )
    for path in (tmp_path, root):
        assert_poses(recording := open_recording(path), day)
        assert recording.optics.camera.distortion[0] == -0.28
