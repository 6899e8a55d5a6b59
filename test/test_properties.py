"""Seeded property tests of the readers and the filters."""

import math
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np
import pytest
from cameras import ENCODINGS
from helpers import excerpt
from hypothesis import example, given, settings
from hypothesis import strategies as some
from hypothesis.extra.numpy import arrays
from sensor_msgs.msg import Image

from placewise_core.cameras import Camera, Mount
from placewise_core.decoding import decode_bytes, decode_message
from placewise_core.errors import PlacewiseError
from placewise_core.geometry import Pose
from placewise_core.odometry import OdometryTrack
from placewise_core.optics import rectifier_for
from placewise_core.recordings import open_recording
from placewise_core.recordings.bag_writer import write_bag
from placewise_core.recordings.calibration import read_kitti_calibration, read_ros_calibration
from placewise_core.recordings.cold import LABELS, read_rooms
from placewise_core.recordings.scan_file import read_scans
from placewise_core.recordings.stream import messages
from placewise_core.recordings.trajectory import read_trajectory
from placewise_core.timeline import Timeline
from sbow_localizer.tracking.localizer import Localizer
from wbn_place_categorizer.data.vpc import read_floors
from wbn_place_categorizer.temporal import PlaceFilter

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
angles, metres = some.floats(-3.1, 3.1), some.floats(-500, 500)
poses = some.builds(Pose, metres, metres, angles)
edits = some.lists(
    some.tuples(
        some.floats(0, 1),
        some.integers(0, 9),
        some.binary(max_size=3) | some.sampled_from([b"nan", b"\n", b"-", b"1e999", b": [", b","]),
    ),
    min_size=1,
    max_size=4,
)
TEXTS = {
    read_trajectory: b"1 1 2 0 0 0 0 1\n2 3 4 0 0 0 0.7071 0.7071\n",
    read_ros_calibration: b"image_width: 8\nimage_height: 6\ncamera_matrix: {data: [9,0,4,0,9,3,0,0,1]}\n"
    b"distortion_model: plumb_bob\ndistortion_coefficients: {data: [0.1,0,0,0,0]}\n",
    (lambda path: read_kitti_calibration(path, 8, 6)): b"P0: 9 0 4 0 0 9 3 0 0 0 1 0\n",
    (lambda path: read_rooms(path.parent.parent)): b"t1.5.jpeg CR-A\nt2.jpeg 2PO1-B\n",
    read_scans: b"1 0 0 -1 0.5 0.1 9 2 inf 3\n2 0 0 -1 0.5 0.1 9 2 nan 3\n",
    read_floors: b"1/\n9\n1 5 kitchen\n-1 -1 end\n-1 -1 end\n",
}


def edited(data, changes):
    for share, removed, added in changes:
        place = int(share * len(data))
        data = data[:place] + added + data[place + removed :]
    return data


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    (path := tmp_path_factory.mktemp("texts") / LABELS).parent.mkdir()
    return path


@seeded
@given(
    some.lists(poses, min_size=1, max_size=6),
    some.sampled_from([" ", "\t", ",", ", ", ";"]),
    some.sampled_from(["\n", "\r\n", "\n\n"]),
    some.sampled_from(["", "\ufeff", "# drive\n", "t x y z qx qy qz qw\n"]),
)
def test_poses_come_back_however_they_are_saved(scratch, track, separator, end, start):
    rows = [(n, x, y, 0, 0, 0, math.sin(yaw / 2), math.cos(yaw / 2)) for n, (x, y, yaw) in enumerate(track)]
    scratch.write_bytes((start + "".join(separator.join(map(str, row)) + end for row in rows)).encode())
    np.testing.assert_allclose(read_trajectory(scratch).of_base(None), track, atol=1e-9)


@pytest.mark.parametrize("reader", TEXTS)
@seeded
@given(changes=edits)
def test_a_damaged_text_is_read_or_refused_in_one_line(scratch, reader, changes):
    scratch.write_bytes(edited(TEXTS[reader], changes))
    try:
        assert "nan" not in repr(reader(scratch)) or reader not in (read_trajectory, read_ros_calibration)
    except PlacewiseError as error:
        assert len(str(error).splitlines()) == 1


@seeded
@given(some.sampled_from([".jpg", ".png", ".tiff", ".bmp", ".ppm"]), edits)
def test_a_damaged_image_file_is_decoded_or_refused(day, kind, changes):
    with suppress(PlacewiseError):
        image = decode_bytes(edited(cv2.imencode(kind, day[0].image[:24, :32])[1].tobytes(), changes)).image
        assert (image.dtype, image.shape[2]) == (np.uint8, 3)


@settings(seeded, max_examples=1000)
@given(
    some.sampled_from([name.partition("@")[0] for name in ENCODINGS]),
    *[some.integers(0, 6)] * 2,
    some.integers(0, 64),
    some.binary(min_size=60, max_size=400),
)
def test_a_raw_image_has_the_size_of_its_header_or_is_refused(encoding, width, height, step, data):
    with suppress(PlacewiseError):
        image = decode_message(
            Image(encoding=encoding, width=width, height=height, step=step, data=data)
        ).image
        assert (image.dtype, image.shape) == (np.uint8, (height, width, 3))


@pytest.fixture(scope="module", params=["mcap", "sqlite3"])
def small_bag(request, day, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bag")
    write_bag(
        folder / "bag",
        messages(open_recording(excerpt(day, range(2), folder / "drive")), True),
        request.param,
    )
    (file,) = (folder / "bag").glob("bag.*")
    return file, file.read_bytes()


@settings(seeded, max_examples=40)
@given(edits)
def test_a_damaged_bag_is_read_or_refused(small_bag, changes):
    file, content = small_bag
    file.write_bytes(edited(content, [(share, len(added), added) for share, _, added in changes]))
    with suppress(PlacewiseError):
        assert all(frame.image.ndim == 3 for frame in open_recording(file))


@seeded
@given(some.builds(Mount, metres, metres, metres, angles, some.floats(-1.4, 1.4), angles), some.booleans())
def test_a_mount_comes_back_from_its_matrix(mount, is_optical):
    assert Mount.from_matrix(mount.matrix(is_optical), is_optical) == pytest.approx(mount, abs=1e-5)


@seeded
@example(200, 0, True, 0.25, 0.625)
@given(some.floats(200, 900), some.floats(-0.3, 0.2), some.booleans(), angles, some.floats(-0.75, 0.75))
def test_a_rectified_picture_takes_nothing_from_outside_its_source(focal, bend, is_fisheye, roll, pitch):
    camera = Camera(640, 480, focal, focal, 310, 250, (bend, 0.02, 0, 0), is_fisheye)
    rectifier = rectifier_for(camera, Mount(0, 0, 0, roll, pitch, 0))
    sources = rectifier.to_source(np.indices((21, 21)).reshape(2, -1).T / 20)
    assert np.abs(sources - 0.5).max() < 0.505
    assert np.ptp(sources, axis=0).max() > 0.4


@seeded
@given(some.permutations(range(8)), some.floats(0, 0.7))
def test_odometry_does_not_depend_on_the_order_of_arrival(order, stamp):
    track = OdometryTrack()
    for step in order * 2:
        track.add(step / 10, Pose(step, 0, 0))
    assert track.at(stamp).x == pytest.approx(10 * stamp)


@seeded
@given(some.lists(some.floats(0, 5), max_size=30))
def test_time_only_goes_back_with_a_jump(stamps):
    timeline, last = Timeline(), -1
    for stamp in stamps:
        has_jumped, passed = timeline.add(stamp, stamp)
        assert passed == sorted(passed)
        assert not passed or (passed[0] < last) == has_jumped
        last = passed[-1] if passed else last


@settings(seeded, max_examples=15)
@given(some.lists(some.tuples(some.integers(0, 190), some.none() | poses), max_size=8))
def test_whatever_the_odometry_says_a_fix_is_right_and_the_belief_a_distribution(day_map, day_views, steps):
    localizer = Localizer(day_map)
    for index, odometry in steps:
        frame, *rest = day_views[index]
        fix = localizer.update(replace(frame, odometry=odometry), *rest)
        assert (fix.probabilities.sum(), fix.probabilities.min() >= 0) == (pytest.approx(1), True)
        assert 0 <= fix.summary.confidence <= 1
        assert not fix.summary.localized or fix.pose.distance_to(frame.true_pose) < 0.5


@seeded
@given(
    some.lists(
        some.tuples(
            some.floats(0, 30),
            arrays(float, (2, 2), elements=some.floats(0, 255)),
            arrays(float, 4, elements=some.floats(1e-12, 1)),
        ),
        max_size=20,
    )
)
def test_the_room_filter_stays_a_distribution(frames):
    room_filter = PlaceFilter(4)
    for stamp, thumbnail, weights in frames:
        belief = room_filter.update(stamp, thumbnail, weights / weights.sum())
        assert (belief.sum(), belief.min() >= 0) == (pytest.approx(1), True)
