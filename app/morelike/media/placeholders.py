"""Files whose content a cloud drive has taken off this computer. Reading one downloads it."""

import os

_DATALESS = 0x4000_0000  # SF_DATALESS, on macOS.
# On Windows: FILE_ATTRIBUTE_OFFLINE, _RECALL_ON_OPEN and _RECALL_ON_DATA_ACCESS.
_RECALLED = 0x1000 | 0x4_0000 | 0x40_0000

REASON = "It is only in the cloud. Download it, and it is indexed."


def is_placeholder(status: os.stat_result) -> bool:
    return bool(
        getattr(status, "st_flags", 0) & _DATALESS
        or getattr(status, "st_file_attributes", 0) & _RECALLED
    )


def name_behind_stub(name: str) -> str | None:
    """Before macOS 14, iCloud put a stub named ".a.jpg.icloud" in the place of "a.jpg"."""
    return name[1:].removesuffix(".icloud") if name.endswith(".icloud", 2) else None
