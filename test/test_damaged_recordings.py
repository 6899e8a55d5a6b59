"""What a power loss, a rename or a compressor leaves of a recording is read as far as it is whole."""

import shutil
import sqlite3
from contextlib import closing

import cv2
import numpy as np
import pytest
import zstandard
from helpers import excerpt, placewise
from mcap.writer import CompressionType, Writer
from rosbags import rosbag1
from rosbags.typesys import Stores, get_typestore

from placewise_core import serializing
from placewise_core.errors import FileError
from placewise_core.recordings import open_recording
from placewise_core.recordings.bag_writer import write_bag
from placewise_core.recordings.stream import Message, messages
from placewise_core.serializing import TYPES, Serialized

FRAMES = 24


@pytest.fixture(scope="module")
def recorded(day, tmp_path_factory):
    folder = excerpt(day, range(FRAMES), tmp_path_factory.mktemp("whole") / "drive")
    return list(messages(open_recording(folder), as_jpeg=True))


def write_mcap(path, recorded, definition=None, pack=bytes, **options):
    with path.open("wb") as file:
        writer, channels = Writer(file, **{"compression": CompressionType.NONE} | options), {}
        writer.start("ros2")
        for time, topic, (kind, data) in recorded:
            if topic not in channels:
                text = (definition or {}).get(topic) or TYPES.generate_msgdef(kind, ros_version=2)[0]
                schema = writer.register_schema(kind, "ros2msg", text.encode())
                channels[topic] = writer.register_channel(f"/{topic}", "cdr", schema)
            writer.add_message(channels[topic], time, pack(data), time)
        writer.finish()
    return path


def cut(path, share, filler=b""):
    content = path.read_bytes()
    path.write_bytes(content[: int(share * len(content))] + filler)
    return path


def whole_frames(path, day):
    """Their number, once it is sure that they are right."""
    frames = list(open_recording(path))
    for frame in frames:
        index = np.abs(np.subtract(day.stamps, frame.stamp)).argmin()
        assert np.abs(frame.image.astype(int) - day[index].image).mean() < 2
        assert frame.true_pose == pytest.approx(day.poses[index], abs=1e-3)
    return len(frames)


@pytest.mark.parametrize("filler", [b"", bytes(200_000)], ids=["cut", "zeros"])
@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({}, 13),
        ({"use_chunking": False}, 13),
        ({"chunk_size": 50_000}, 13),
        ({"compression": CompressionType.ZSTD}, 6),
        ({"compression": CompressionType.LZ4}, 9),
    ],
    ids=["one chunk", "no chunks", "chunks", "zstd", "lz4"],
)
def test_a_cut_mcap_gives_every_whole_message(recorded, day, tmp_path, caplog, options, least, filler):
    path = cut(write_mcap(tmp_path / "cut.mcap", recorded, **options), 0.6, filler)
    assert least <= whole_frames(path, day) <= 15
    assert caplog.text.count("cut.mcap is cut short") == 1


def test_a_damaged_chunk_costs_only_itself(recorded, day, tmp_path, caplog):
    path = write_mcap(tmp_path / "rot.mcap", recorded, chunk_size=50_000, compression=CompressionType.ZSTD)
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 500] = bytes(500)
    path.write_bytes(content)
    assert FRAMES - 4 <= len(list(open_recording(path))) < FRAMES
    assert "has a damaged chunk" in caplog.text


@pytest.mark.parametrize("last", ["is cut short", "is empty", "is missing"])
def test_a_split_bag_is_read_in_order_up_to_its_last_part(recorded, day, tmp_path, caplog, last):
    (folder := tmp_path / "renamed").mkdir()
    parts = [folder / f"rosbag2_{number}.mcap" for number in range(12)]
    for part, share in zip(parts, np.array_split(range(len(recorded)), len(parts)), strict=True):
        write_mcap(part, [recorded[index] for index in share])
    cut(parts[-1], 0.3 * (last == "is cut short"))
    if last == "is missing":
        names = [part.name for part in parts]
        (folder / "metadata.yaml").write_text(
            f"rosbag2_bagfile_information: {{relative_file_paths: {names}}}"
        )
        parts[-1].unlink()
    assert whole_frames(folder, day) == FRAMES - 2
    assert f"rosbag2_11.mcap {last}" in caplog.text


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("metadata", ["empty", "no storage id", "cut"])
def test_a_bag_does_not_need_its_metadata(recorded, day, tmp_path, storage, metadata):
    write_bag(tmp_path / "bag", recorded, storage)
    text = (path := tmp_path / "bag" / "metadata.yaml").read_text()
    changed = {"no storage id": text.replace(f"identifier: {storage}", "identifier: ''"), "cut": text[:300]}
    path.write_text(changed.get(metadata, ""))
    assert whole_frames((tmp_path / "bag").rename(tmp_path / "monday"), day) == FRAMES


def test_compressed_parts_and_messages_and_odd_definitions_are_read(recorded, day, tmp_path):
    each = write_mcap(tmp_path / "each.mcap", recorded, pack=zstandard.compress)
    other = [*recorded, Message(recorded[-1].time, "vendor", Serialized("acme/msg/State", b"\0\1\0\0"))]
    odd = write_mcap(tmp_path / "odd.mcap", other, {"vendor": "wstring<= ?? x", "odom": "= not a definition"})
    (packed := tmp_path / "all.mcap.zstd").write_bytes(zstandard.compress(odd.read_bytes()))
    assert [whole_frames(path, day) for path in (each, odd, packed)] == [FRAMES] * 3
    assert 6 <= whole_frames(cut(packed, 0.7), day) < FRAMES


def test_a_cut_database_gives_its_whole_rows(recorded, day, tmp_path, caplog):
    write_bag(tmp_path / "bag", recorded, "sqlite3")
    cut(tmp_path / "bag" / "bag.db3", 0.6)
    assert 10 <= whole_frames(tmp_path / "bag", day) <= 15
    assert "bag.db3 is cut short" in caplog.text


def test_messages_that_are_only_in_a_databases_log_are_read(recorded, day, tmp_path):
    write_bag(tmp_path / "bag", recorded, "sqlite3")
    with closing(sqlite3.connect(tmp_path / "bag" / "bag.db3", isolation_level=None)) as database:
        rows = database.execute("SELECT * FROM messages WHERE id > 20").fetchall()
        database.executescript("DELETE FROM messages WHERE id > 20; PRAGMA journal_mode = WAL")
        database.executescript("PRAGMA wal_autocheckpoint = 0")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        killed = shutil.copytree(tmp_path / "bag", tmp_path / "killed")
    before = {path: path.read_bytes() for path in killed.iterdir()}
    assert whole_frames(killed, day) == FRAMES
    assert {path: path.read_bytes() for path in killed.iterdir()} == before


def test_a_ros_1_bag_is_read_and_one_without_its_index_names_the_remedy(recorded, day, tmp_path):
    types, connections = get_typestore(Stores.ROS1_NOETIC), {}
    with rosbag1.Writer(path := tmp_path / "old.bag") as writer:
        for time, topic, (kind, data) in (message for message in recorded if "tf" not in message.topic):
            if topic not in connections:
                connections[topic] = writer.add_connection(f"/{topic}", kind, typestore=types)
            writer.write(connections[topic], time, TYPES.cdr_to_ros1(data, kind))
    assert whole_frames(path, day) == FRAMES
    assert open_recording(path).optics.camera == day.optics.camera
    with pytest.raises(FileError, match="rosbag reindex"):
        open_recording(cut(path, 0.6).rename(tmp_path / "old.bag.active"))


@pytest.mark.parametrize("name", ["drive.avi", "drive.mkv", "drive.mp4"])
def test_a_cut_video_is_not_mapped_without_a_word(day, tmp_path, caplog, name):
    codec = cv2.VideoWriter.fourcc(*"mp4v" if "mp4" in name else "MJPG")
    writer = cv2.VideoWriter(str(path := tmp_path / name), codec, 10, (320, 240))
    for index in range(FRAMES):
        writer.write(day[index].image)
    writer.release()
    assert (len(list(open_recording(path))), caplog.text) == (FRAMES, "")
    if "mp4" in name:
        with pytest.raises(FileError, match="lacks the index"):
            open_recording(cut(path, 0.6))
    else:
        assert 10 <= len(list(open_recording(cut(path, 0.6)))) <= 16
        assert f"of its {FRAMES} frames" in caplog.text


@pytest.mark.parametrize(
    ("label", "kind", "codec"),
    [
        ("h264", "sensor_msgs/msg/CompressedImage", "H.264 video"),
        ("", "sensor_msgs/msg/CompressedImage", "H.264 or H.265 video"),
        ("hevc_nvenc", "ffmpeg_image_transport_msgs/msg/FFMPEGPacket", "H.265 video"),
    ],
)
def test_a_video_codec_is_named_with_the_remedy(tmp_path, label, kind, codec):
    picture = TYPES.deserialize_cdr(
        serializing.jpeg(1, b"\0\0\0\1\x67abc").data, "sensor_msgs/msg/CompressedImage"
    )
    picture.format = label
    packet = Serialized(kind, bytes(TYPES.serialize_cdr(picture, picture.__msgtype__)))
    path = write_mcap(tmp_path / "video.mcap", [Message(1, "image", packet)], {"image": "string format"})
    error = placewise("map", "build", path, "-o", tmp_path / "site.map").stderr.splitlines()[-1]
    assert codec in error
    assert "image_transport republish" in error
