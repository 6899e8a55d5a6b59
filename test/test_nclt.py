import math
import os
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import succeed

from placewise.commands.planner import SEASONS
from placewise_core.errors import FileError
from placewise_core.geometry import Pose, wrap_angle
from placewise_core.recordings import open_recording

START = 1327250000_000000
FORMATS = Path(os.environ.get("PLACEWISE_FORMATS", ""))


def write_undistortion(root, width, height, shift=0):
    rows, columns = np.indices((height, width)).reshape(2, -1)
    table = np.column_stack([rows, columns, rows, columns + shift])
    np.savetxt(root / "U2D_Cam5_1616X1232.txt", table, "%d", header=f"{width},{height}", comments="")


def write_day(folder, images, rows, stamps=None):
    (folder / "lb3" / "Cam5").mkdir(parents=True)
    for stamp, image in zip(stamps or range(START, START + 10**9, 200_000), images, strict=False):
        cv2.imwrite(str(folder / "lb3" / "Cam5" / f"{stamp}.tiff"), image)
    write_rows(folder / f"groundtruth_{folder.name}.csv", rows)


def write_rows(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        "".join(
            f"{START + 200_000 * n},{x},{y},0,0,0,{heading}\r\n" for n, (x, y, heading) in enumerate(rows)
        )
    )


@pytest.fixture
def sequence(tmp_path):
    image = np.zeros((12, 16, 3), np.uint8)
    image[2, 5] = 255
    # North, then a right turn, then east.
    write_day(
        tmp_path / "2012-01-22",
        [image] * 4,
        [(0, 0, 0), ("nan",) * 3, (2, 0, math.pi / 2), (2, 1, math.pi / 2)],
    )
    write_undistortion(tmp_path, 16, 12, shift=1)
    return tmp_path / "2012-01-22"


def test_images_are_undistorted_and_turned_with_their_calibration(sequence):
    frame = next(iter(open_recording(sequence)))
    assert frame.image.shape == (16, 12, 3)
    assert np.argwhere(frame.image[..., 0]).tolist() == [[4, 9]]
    assert frame.camera.resized(1232, 1616)[2:6] == pytest.approx((399.433, 399.433, 1231 - 621.669, 826.362))
    assert frame.mount == pytest.approx((0.035, 0, 1.23, 0, 0, 0), abs=0.01)
    assert frame.stamp == pytest.approx(START / 1e6, abs=1e-6)


def test_the_cameras_place_in_the_head_is_read(sequence):
    (sequence.parent / "x_lb3_c5.csv").write_text("0.04,0.0,0.0,160.9,89.9,160.6\n")
    assert open_recording(sequence).optics.mount == pytest.approx((0.075, 0, 1.23, 0, 0, 0), abs=0.02)


def test_north_east_down_becomes_east_north_up_across_nan_rows(sequence):
    poses = [frame.true_pose for frame in open_recording(sequence)]
    np.testing.assert_allclose(
        poses, [(0, 0, math.pi / 2), (0, 1, math.pi / 4), (0, 2, 0), (1, 2, 0)], atol=1e-4
    )


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        (
            "2012-01-22/odometry_mu_100hz.csv",
            [(0, 0, 0), (1, 0, 0), (2, 0, math.pi / 2), (2, 1, math.pi / 2)],
        ),
        ("2012-01-22_sen/odometry_mu.csv", [(0, 0, 0), (1, 0, 0), (1, 0, math.pi / 2), (1, 0, 0)]),
    ],
)
def test_either_odometry_file_gives_the_true_motion(sequence, name, rows):
    write_rows(sequence.parent / name, rows)
    first, *_, last = open_recording(sequence)
    assert first.odometry.motion_to(last.odometry) == pytest.approx(Pose(2, -1, -math.pi / 2), abs=1e-4)
    assert first.true_pose.motion_to(last.true_pose) == pytest.approx(Pose(2, -1, -math.pi / 2), abs=1e-4)


def test_a_day_converts_to_a_bag_with_its_camera_odometry_and_truth(sequence, tmp_path):
    write_rows(sequence / "odometry_mu_100hz.csv", [(0, 0, 0), (1, 0, 0), (2, 0, 1.5), (2, 1, 1.6)])
    succeed("bag", "convert", sequence, "-o", tmp_path / "bag")
    for new, old in zip(open_recording(tmp_path / "bag"), open_recording(sequence), strict=True):
        assert (new.image.tobytes(), new.camera) == (old.image.tobytes(), old.camera)
        for field in ("stamp", "odometry", "true_pose", "mount"):
            assert getattr(new, field) == pytest.approx(getattr(old, field), abs=1e-4)


def test_what_is_missing_or_damaged_is_named(sequence, caplog):
    (sequence.parent / "U2D_Cam5_1616X1232.txt").unlink()
    assert next(iter(open_recording(sequence))).camera is None
    assert "no U2D_Cam5" in caplog.text
    (sequence / "groundtruth_2012-01-22.csv").write_text("1,2,3\n")
    with pytest.raises(FileError, match=r"groundtruth_2012-01-22\.csv: expected rows of 7"):
        open_recording(sequence)


def test_four_seasons_in_one_command(day, dusk, tmp_path, tmp_path_factory):
    plot = tmp_path_factory.mktemp("plots") / "cost.png"
    write_undistortion(tmp_path, 240, 320)
    for name, drive in zip(SEASONS, (day, dusk, day, dusk), strict=True):
        frames = [drive[index] for index in range(0, 66, 3)]
        frames[0].image[:] = frames[1].image[:] = 0  # views that cannot decide
        rows = [(frame.true_pose.y, frame.true_pose.x, math.pi / 2 - frame.true_pose.yaw) for frame in frames]
        write_day(
            tmp_path / name, [cv2.rotate(f.image, cv2.ROTATE_90_COUNTERCLOCKWISE) for f in frames], rows
        )
    quick = ("--steps", 50, "--seeds", 1, "--episodes", 10, "--plot", plot)
    output = succeed("planner", "nclt", tmp_path, *quick)
    assert "2012-01-22 to 2012-03-31, on the map of 2012-11-17" in output
    assert output.count("Oracle") == 4
    assert plot.exists()


@pytest.mark.skipif(not FORMATS.name, reason="PLACEWISE_FORMATS is not set")
def test_the_real_trajectory_heads_where_it_goes(tmp_path):
    truth = FORMATS / "nclt" / "groundtruth_2012-08-04.csv"
    stamps = np.loadtxt(truth, np.int64, delimiter=",", usecols=0)[3000:3040].tolist()
    raw = cv2.imread(str(FORMATS / "nclt" / "cam5_raw_half_size.jpg"))
    write_day(tmp_path / "2012-08-04", [raw] * len(stamps), [], stamps)
    (tmp_path / "2012-08-04" / truth.name).write_bytes(truth.read_bytes())
    frames = list(open_recording(tmp_path / "2012-08-04"))
    assert frames[0].height > frames[0].width
    motions = [a.true_pose.motion_to(b.true_pose) for a, b in pairwise(frames)]
    assert np.median([abs(wrap_angle(math.atan2(motion.y, motion.x))) for motion in motions]) < 0.1
