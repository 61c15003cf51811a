"""From a file to its text, however it was saved."""

import codecs
import re
import unicodedata
from pathlib import Path

from deepcritical.errors import InputError
from deepcritical.library import limits

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_ESCAPED = re.compile("[\udc80-\udcff]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\ufeff]")
# Letters beside ASCII ones, as Western European text has them and Cyrillic or Chinese text has not.
_WESTERN = re.compile(rb"[\x80-\xff]{1,2}")
_FOREIGN = re.compile(rb"[\x80-\xff]{3,}")


def load(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        if path.stat().st_size > limits.FILE_BYTES:
            raise InputError(
                f"{path.name} is larger than {limits.FILE_BYTES // limits.MEGABYTE} MB. Split it into parts."
            )
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the path.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None


def decode(data: bytes, name: str) -> str:
    """The text, with "\\n" line ends, composed accents and no byte-order mark."""
    text = _characters(data)
    if len(_CONTROL.findall(text[:4096])) > len(text[:4096]) / 50:
        raise InputError(f"{name} is not a kind of file that can be read. Save it as text, CSV, RIS or PDF.")
    text = without_controls(text.replace("\r\n", "\n").replace("\r", "\n"))
    if fenced := re.match(r"\s*```\w*\n", text) if text.rstrip().endswith("\n```") else None:
        text = "\n" + text[fenced.end() :].rstrip().removesuffix("```")  # as copied from a chat or a wiki
    return unicodedata.normalize("NFC", text)


def without_controls(text: str) -> str:
    """Without colour codes and invisible marks, which would otherwise reach a terminal or split a word."""
    return _INVISIBLE.sub("", text)


def _characters(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    head = data[:2000]
    for zeros, others, encoding in ((1, 0, "utf-16-le"), (0, 1, "utf-16-be")):
        if head[zeros::2].count(0) > len(head) / 4 and head[others::2].count(0) < len(head) / 20:
            return data.decode(encoding, errors="replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="surrogateescape")
    stray = len(_ESCAPED.findall(text))
    if len(data) - len(text) > stray:  # UTF-8, with a few bytes pasted in from elsewhere
        return _ESCAPED.sub(lambda byte: bytes([ord(byte[0]) - 0xDC00]).decode("cp1252", "replace"), text)
    return data.decode(_legacy_encoding(data[:200_000]), errors="replace")


def _legacy_encoding(data: bytes) -> str:
    """Statistical detection errs on mostly English text, so it is asked only about other scripts."""
    if len(_FOREIGN.findall(data)) * 4 > len(_WESTERN.findall(data)):
        from charset_normalizer import from_bytes

        if best := from_bytes(data).best():
            return best.encoding
    # Inside a word, these bytes are accented letters on an old Mac and rare signs on Windows.
    mac = len(re.findall(rb"[A-Za-z][\x80-\x84\x86-\x90\x9b\x9d\x9f][a-z]", data))
    return "mac-roman" if mac > len(re.findall(rb"[\xdf-\xff]", data)) else "cp1252"
