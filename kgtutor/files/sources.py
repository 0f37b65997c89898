"""Opening files, whether plain, compressed or in an archive. Nothing is unpacked to disk."""

import bz2
import codecs
import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import webencodings

MAX_BYTES = 4_000_000_000
MAX_ARCHIVE_FILES = 10_000
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")

_BLOCK = 1 << 16
_COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (OSError, EOFError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class File:
    """Stored bytes, and their name in messages."""

    name: str
    open: Callable[[], Any]

    @property
    def plain_name(self) -> Path:
        """The name in lower case, without its folders and without an ending such as .gz."""
        name = Path(Path(self.name).name.lower())
        return Path(name.stem) if name.suffix in _COMPRESSED else name

    def read(self, at_least: float = float("inf")) -> bytearray:
        """All the bytes, or only the first `at_least` or so."""
        unpack = _COMPRESSED.get(Path(self.name).suffix.lower(), nullcontext)
        content = bytearray()
        with reporting_damage(self.name), self.open() as stored, unpack(stored) as stream:
            while len(content) < at_least and (block := stream.read(_BLOCK)):
                content += block
                check_size(self.name, len(content), MAX_BYTES)
        return content

    def start(self, encoding: str | None) -> str:
        """The first lines, to see what kind of file this is. Letters may come out wrong."""
        return _decoded(self.read(at_least=_BLOCK), encoding, errors="replace")

    def text(self, encoding: str | None) -> str:
        try:
            text = _decoded(self.read(), encoding, errors="strict")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self._wrong_encoding(encoding, line) from None
        if "\0" in text[:20]:  # UTF-16 without its mark passes for UTF-8 full of zeros.
            raise self._wrong_encoding(encoding, 1)
        return text

    def _wrong_encoding(self, encoding: str | None, line: int) -> ValueError:
        return ValueError(
            f"{self.name}, line {line}: this is not {encoding or 'UTF-8'} text. Save it as UTF-8, "
            'or name its encoding, such as encoding="cp1252".'
        )


def _decoded(content: bytearray, encoding: str | None, errors: str) -> str:
    """As the byte-order mark says or, without one, as `encoding` or UTF-8."""
    try:
        codec = webencodings.Encoding(encoding, codecs.lookup(encoding or "utf-8"))
    except LookupError:
        raise ValueError(f"encoding is {encoding!r}, which is no known encoding.") from None
    text, _ = webencodings.decode(content, codec, errors)
    return text


def local_file(source: str | os.PathLike[str]) -> File:
    path = Path(source).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"There is no file {source}.")
    if not path.is_file():
        raise ValueError(f"{source} is {'a folder' if path.is_dir() else 'a stream'}, not a file.")
    check_size(str(source), path.stat().st_size, MAX_BYTES)
    return File(str(source), partial(path.open, "rb"))


@contextmanager
def files_in(path: Path) -> Iterator[list[File]]:
    """The files directly in a folder, or anywhere in an archive (links excepted)."""
    if path.is_dir():
        children = filter(Path.is_file, sorted(path.iterdir()))
        yield [File(str(child), partial(child.open, "rb")) for child in children]
        return
    files, unpacked = [], 0
    open_archive: Any = zipfile.ZipFile if path.suffix.lower() == ".zip" else tarfile.open
    with reporting_damage(str(path)):
        archive = open_archive(path)
        for name, size, open_member in _members(archive):
            files.append(File(f"{path}/{name}", open_member))
            unpacked += size
            check_size(str(path), unpacked, MAX_BYTES)
            if len(files) > MAX_ARCHIVE_FILES:
                raise ValueError(f"{path} holds more than {MAX_ARCHIVE_FILES:,} files, the limit.")
    with archive:
        yield files


def _members(archive: zipfile.ZipFile | tarfile.TarFile) -> Iterator[tuple[str, int, Any]]:
    if isinstance(archive, zipfile.ZipFile):
        for entry in archive.infolist():
            if not entry.is_dir():
                yield entry.filename, entry.file_size, partial(archive.open, entry)
    else:
        for member in filter(tarfile.TarInfo.isfile, archive):
            yield member.name, member.size, partial(archive.extractfile, member)


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise ValueError(f"{name} holds more than {limit / 1e9:g} GB unpacked, which is the limit.")


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise
    except (*_DAMAGE, RuntimeError, KeyError, SyntaxError) as error:  # Encrypted; no workbook.
        cause = str(error).partition("\n")[0].rstrip(":")
        raise ValueError(
            f"{name} cannot be unpacked ({cause}). It is damaged, cut short, encrypted, or not "
            "what its name says."
        ) from None
