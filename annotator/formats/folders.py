"""A zip of files, which is also how a folder arrives."""

import re
import shutil
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from annotator.formats import brat, limits
from annotator.formats.checks import checked
from annotator.formats.options import Choices
from annotator.formats.records import FormatError, Record, Row
from annotator.formats.source import Gauge, Source

ReadAny = Callable[[Source], Iterator[Row]]

IN_MEMORY_BYTES = 8 * 1024**2
_CLUTTER = re.compile(r"(?i)(^|/)(\.[^./]|~\$|__MACOSX/|thumbs\.db$|desktop\.ini$)")
_ABOUT = re.compile(r"(?i)(^|/)((readme|licen[cs]e)(\.md|\.txt)?|[^/]*\.conf)$")


def read(source: Source, read_any: ReadAny) -> Iterator[Row]:
    with zipfile.ZipFile(source.file) as archive:
        members = _members(archive, source)
        by_lower_name = {name.lower(): name for name in members}
        if source.task != "spans" and len({_folder(n) for n in members}) > 1:
            _offer_folder_labels(source)
        ours = _is_our_brat(archive)
        done = 0
        source.gauge.share = lambda: done / len(members)
        for name in sorted(members, key=_natural_order):
            done += 1
            stem, _, suffix = name.lower().rpartition(".")
            if suffix == "ann" and f"{stem}.txt" in by_lower_name:
                continue
            partner = by_lower_name.get(f"{stem}.ann") if suffix == "txt" else None
            started = False
            try:
                with _opened(archive, name, members, source) as member:
                    if partner:
                        with _opened(archive, partner, members, source) as spans:
                            rows = _brat_rows(member, spans, ours=ours)
                    else:
                        rows = read_any(member)
                    for row in rows:
                        started = True
                        _adopt_choices(member, source)
                        yield _with_folder_label(row, name, source)
            except FormatError as error:
                if started or source.unpacked.is_over_limit:
                    raise  # Half a file must not come in.
                yield error


def _members(archive: zipfile.ZipFile, source: Source) -> dict[str, zipfile.ZipInfo]:
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    source.unpacked.files += len(entries)
    source.unpacked.size += sum(entry.file_size for entry in entries)
    source.check_unpacked()
    if source.depth >= limits.MAX_ZIP_DEPTH:
        raise source.error(
            None,
            f"zips are nested more than {limits.MAX_ZIP_DEPTH} deep",
            "Unpack the inner ones",
        )
    members: dict[str, zipfile.ZipInfo] = {}
    for entry in entries:
        name = _name(entry)
        if _CLUTTER.search(name):
            continue
        if _ABOUT.search(name) or name in members:
            source.notes.count("Read-me, settings and repeated files passed over", name)
        else:
            members[name] = entry
    return members


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    with suppress(UnicodeError):  # macOS writes UTF-8, and does not say so.
        name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _natural_order(name: str) -> list[str]:
    return [
        part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name)
    ]


@contextmanager
def _opened(
    archive: zipfile.ZipFile,
    name: str,
    members: dict[str, zipfile.ZipInfo],
    source: Source,
) -> Iterator[Source]:
    """Readers seek, which is slow inside a zip, so each gets a copy."""
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as copy:
        member = replace(
            source,
            file=cast(BinaryIO, copy),
            name=f"{source.name}/{name}" if source.depth else name,
            choices=Choices(),
            gauge=source.gauge if len(members) == 1 else Gauge(),
            depth=source.depth + 1,
            is_alone=source.is_alone and len(members) == 1,
        )
        if members[name].flag_bits & 1:
            raise member.error(None, "a password protects it", "Zip it without one")
        with archive.open(members[name]) as packed:
            shutil.copyfileobj(packed, copy)
        yield member


def _is_our_brat(archive: zipfile.ZipFile) -> bool:
    with suppress(KeyError, RuntimeError), archive.open("annotation.conf") as settings:
        return settings.read(len(brat.OUR_MARK)) == brat.OUR_MARK
    return False


def _brat_rows(text: Source, spans: Source, *, ours: bool) -> Iterator[Row]:
    asked = text.options.empty_is_answer
    text.choices.empty_is_answer = empty_is_answer = ours if asked is None else asked
    text.choices.format = "brat"
    text.notes.say("Read .txt and .ann pairs as brat.")
    return checked([brat.read(text, spans, empty_is_answer=empty_is_answer)], text)


def _adopt_choices(member: Source, source: Source) -> None:
    """The first file stands for them all in a preview."""
    if not source.choices.encoding and not source.choices.split:
        ours = {"format": "zip", "folder_labels": source.choices.folder_labels}
        vars(source.choices).update(vars(member.choices) | ours)


def _folder(name: str) -> str:
    return PurePosixPath(name).parent.name.strip()


def _offer_folder_labels(source: Source) -> None:
    source.choices.folder_labels = bool(source.options.folder_labels)
    if source.options.folder_labels is None:
        source.notes.say(
            "The subfolders' names can be the labels, if you ask for that."
        )


def _with_folder_label(row: Row, name: str, source: Source) -> Row:
    wanted = source.options.folder_labels and source.task != "spans"
    if wanted and isinstance(row, Record) and row.labels is None and _folder(name):
        source.notes.say("Took each subfolder's name as the label of its files.")
        row.labels = [_folder(name)[: limits.MAX_LABEL_CHARACTERS]]
    return row
