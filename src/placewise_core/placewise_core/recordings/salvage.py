"""Reads what is whole in a damaged part of a bag, as a power loss leaves it."""

import io
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, NamedTuple, cast

import lz4.frame
import zstandard
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk

BLOCK = 2**16
MOST_MISSING_ROWS = 20_000  # in a row, before the end of a database is taken to be reached

Loss = Callable[[str], None]


class RawMessage(NamedTuple):
    topic: str
    kind: str
    time: int  # of recording, in nanoseconds
    data: bytes


def salvage_mcap(path: Path, report: Loss) -> Iterator[RawMessage]:
    kinds: dict[int, str] = {}
    channels: dict[int, Channel] = {}
    for record in _mcap_records(path, report):
        if isinstance(record, Schema):
            kinds[record.id] = record.name
        elif isinstance(record, Channel):
            channels[record.id] = record
        elif isinstance(record, Message) and (channel := channels.get(record.channel_id)):
            yield RawMessage(channel.topic, kinds.get(channel.schema_id, ""), record.log_time, record.data)


def salvage_sqlite(path: Path, report: Loss) -> Iterator[RawMessage]:
    """Row by row, since one query would end at the first damaged page."""
    address = f"{path.absolute().as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
        database.execute("PRAGMA writable_schema = ON")  # so that a file shorter than its header says opens
        topics = {row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")}
        number = last_found = 0
        while (number := number + 1) < last_found + MOST_MISSING_ROWS:
            try:
                query = "SELECT topic_id, timestamp, data FROM messages WHERE id = ?"
                row = database.execute(query, [number]).fetchone()
            except sqlite3.DatabaseError:
                report("is cut short or damaged")
                continue
            if row and row[0] in topics:
                last_found = number
                yield RawMessage(*topics[row[0]], *row[1:])


def decompress_file(source: Path, target: Path) -> None:
    """As much of it as is there."""
    with source.open("rb") as packed, target.open("wb") as plain, suppress(zstandard.ZstdError):
        zstandard.ZstdDecompressor().copy_stream(packed, plain)


class _PaddedFile:
    """Goes on with zeros for one read past its end, so that the mcap reader hands over a cut chunk."""

    def __init__(self, file: IO[bytes]) -> None:
        self.missing = 0
        self._file, self._end = file, _written_length(file)

    def read(self, count: int) -> bytes:
        if self.missing:
            return b""
        data = self._file.read(min(count, self._end - self._file.tell()))
        self.missing = count - len(data)
        return data.ljust(count, b"\0")


def _written_length(file: IO[bytes]) -> int:
    """After a power loss, a file system may show zeros where the last writes should be."""
    end = file.seek(0, io.SEEK_END)
    while end:
        start = file.seek(max(end - BLOCK, 0))
        if written := len(file.read(end - start).rstrip(b"\0")):
            end = start + written
            break
        end = start
    file.seek(0)
    return end


def _mcap_records(path: Path, report: Loss) -> Iterator[McapRecord]:
    with path.open("rb") as file:
        padded = _PaddedFile(file)
        for record in _until_damage(StreamReader(cast(IO[bytes], padded), emit_chunks=True).records, report):
            if isinstance(record, Chunk) and padded.missing:
                content = io.BytesIO(_decompress_start(record.data[: -padded.missing], record.compression))
                yield from _until_damage(StreamReader(content, skip_magic=True).records, report)
            elif isinstance(record, Chunk):
                try:
                    yield from breakup_chunk(record, validate_crc=True)
                except Exception:  # each compression has errors of its own
                    seconds = (record.message_end_time - record.message_start_time) * 1e-9
                    report(
                        f"has a damaged chunk of {seconds:.1f} s at {record.message_start_time * 1e-9:.1f}"
                    )
            elif not padded.missing:
                yield record


def _until_damage(records: Iterable[McapRecord], report: Loss) -> Iterator[McapRecord]:
    try:
        yield from records
    except OSError:
        raise
    except Exception:  # whatever the reader makes of the bytes at the cut
        report("is cut short")


def _decompress_start(data: bytes, compression: str) -> bytes:
    with suppress(RuntimeError, zstandard.ZstdError):
        if compression == "zstd":
            return zstandard.ZstdDecompressor().decompressobj().decompress(data)
        return bytes(lz4.frame.LZ4FrameDecompressor().decompress(data)) if compression == "lz4" else data
    return b""
