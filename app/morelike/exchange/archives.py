"""Workbooks and .npz files are ZIP archives, which can unpack to far more than their own size."""

import zipfile

SIGNATURE = b"PK\x03\x04"


def unpacked_size(archive: zipfile.ZipFile) -> int:
    """No more than this comes out, provided that each member is read in pieces."""
    members = archive.infolist()
    # zipfile unpacks the other methods with no regard to how much was asked for.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise zipfile.BadZipFile("it is compressed in an unusual way")
    return sum(member.file_size for member in members)
