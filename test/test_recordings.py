import math

import cv2
import numpy as np
import pytest
from helpers import excerpt, succeed

from placewise_core.cameras import Mount
from placewise_core.errors import FileError
from placewise_core.geometry import Pose
from placewise_core.odometry import OdometryTrack
from placewise_core.optics import Optics
from placewise_core.recordings import Choices, open_recording
from placewise_core.recordings.trajectory import read_trajectory

TUM = "1.0 1 2 0 0 0 0 1\n1.5 3 4 0 0 0 0.7071068 0.7071068\n"


def trajectory(tmp_path, text):
    (tmp_path / "poses.txt").write_bytes(text.encode())
    return read_trajectory(tmp_path / "poses.txt")


@pytest.mark.parametrize(
    "text",
    [
        TUM,
        "\ufeff" + TUM.replace("\n", "\r\n\r\n"),
        "t,x,y,z,qx,qy,qz,qw\n" + TUM.replace(" ", ","),
        "x [m],y [m],z [m],q_w,q_x,q_y,q_z,time\n1,2,0,1,0,0,0,1.0\n3,4,0,0.7071068,0,0,0.7071068,1.5\n",
        "# a drive\n" + TUM.replace(" ", "\t"),
        "1.0 1 2 0 -0.5 0.5 -0.5 0.5\n1.5 3 4 0 -0.7071068 0 0 0.7071068\n",  # the camera's own axes
    ],
)
def test_tum_rows_as_people_save_them(tmp_path, text):
    read = trajectory(tmp_path, text)
    np.testing.assert_allclose(read.of_base(None), [(1, 2, 0), (3, 4, math.pi / 2)], atol=1e-6)
    assert read.stamps.tolist() == [1.0, 1.5]


def test_kitti_axes_become_those_of_ros(tmp_path):
    """10 m ahead and 2 m to the right, turned right by a quarter."""
    np.testing.assert_allclose(
        trajectory(tmp_path, "0 0 1 2 0 1 0 0 -1 0 0 10").of_base(None), [(10, -2, -math.pi / 2)]
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no poses"),
        (TUM + "2 1 2\n", "line 3 has 3 values"),
        (TUM.replace("3 4", "nan 4"), "line 2"),
        (TUM.replace(".", ","), "decimal mark"),
        (TUM.replace("1.5", "0.5"), "must increase"),
        (TUM.replace("0 1\n", "0 0\n"), "quaternion"),
        ("1 1 2 0 1 0 0 0\n", "not upright"),
        ("1403636579763555584 1 2 0 0 0 0 1\n", "in seconds"),
        ("1 2 3 4 5 6 7 8 9 10 11 12\n", "KITTI"),
        (TUM.replace("3 4 0", "1 2 30"), "z up"),
    ],
)
def test_bad_pose_files_name_the_cause(tmp_path, text, cause):
    with pytest.raises(FileError, match=f"poses.txt: .*{cause}"):
        trajectory(tmp_path, text)


def test_a_folder_needs_a_pose_for_each_image(day, tmp_path):
    folder = excerpt(day, range(3), tmp_path / "drive")
    (folder / "002.jpg").unlink()
    with pytest.raises(FileError, match="3 rows for 2 images"):
        open_recording(folder)


def test_a_folders_files_may_be_named_in_any_case_but_only_once(day, tmp_path):
    folder = excerpt(day, range(3), tmp_path / "drive")
    (folder / "poses.txt").rename(folder / "Poses.CSV")
    (folder / "camera.yaml").rename(folder / "CAMERA.YML")
    recording = open_recording(folder)
    assert (recording.has_poses, recording.optics.camera) == (True, day.optics.camera)
    (folder / "poses.txt").touch()
    with pytest.raises(FileError, match=r"both Poses\.CSV and poses\.txt"):
        open_recording(folder)


def test_poses_of_the_camera_become_those_of_the_base(day, tmp_path):
    folder = excerpt(day, [0], tmp_path / "drive", poses=False)
    (folder / "poses.txt").write_text("1 0 0 0 0 1 0 0 0 0 1 10")
    recording = open_recording(folder, Choices(optics=Optics(mount=Mount(0.5, 0, 1, 0, 0, math.pi / 2))))
    assert recording[0].true_pose == pytest.approx((10, 0.5, -math.pi / 2))


def test_poses_are_never_taken_for_odometry(day, tmp_path):
    folder = excerpt(day, range(3), tmp_path / "drive")
    (folder / "odometry.txt").unlink()
    (folder / "camera.yaml").unlink()
    (folder / "calib.txt").write_text("P0: 700 0 160 0 0 710 120 0 0 0 1 0\n")
    frame = open_recording(folder)[1]
    assert frame.true_pose.distance_to(day.poses[1]) < 1e-3
    assert frame.odometry is None
    assert frame.camera[:6] == (320, 240, 700, 710, 160, 120)


def test_odometry_is_interpolated_but_not_across_a_gap():
    track = OdometryTrack()
    for stamp, pose in ((1.0, Pose(0, 0, 3.0)), (1.2, Pose(2, 0, -3.0)), (9.0, Pose(5, 0, 0))):
        track.add(stamp, pose)
    assert track.at(1.05) == pytest.approx((0.5, 0, 3 + (math.tau - 6) / 4))
    assert track.at(5.0) is None


def test_a_video(day, tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "drive.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (320, 240))
    for index in range(3):
        writer.write(day[index].image)
    writer.release()
    frames = list(open_recording(tmp_path / "drive.avi"))
    assert [frame.stamp for frame in frames] == [0, 0.1, 0.2]
    assert np.abs(frames[2].image.astype(int) - day[2].image).mean() < 5
    succeed("bag", "convert", tmp_path / "drive.avi", "-o", tmp_path / "bag")
    assert [frame.stamp for frame in open_recording(tmp_path / "bag")] == [1, 1.1, 1.2]
