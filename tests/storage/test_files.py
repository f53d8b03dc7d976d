import errno
import os
import sys

import pytest

from morelike.storage.files import write_whole

fcntl = pytest.importorskip("fcntl")
FULL_SYNC = 51  # F_FULLFSYNC, on macOS.


def syncs_on_a_mac(monkeypatch, file, fault=None):
    calls = []

    def control(_descriptor, command):
        if fault:
            raise OSError(fault, os.strerror(fault))
        calls.append(command)

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(fcntl, "F_FULLFSYNC", FULL_SYNC, raising=False)
        patch.setattr(fcntl, "fcntl", control)
        patch.setattr(os, "fsync", lambda _: calls.append("fsync"))
        write_whole(file, b"content")
    return calls


def test_on_a_mac_a_file_and_its_name_get_past_the_drives_cache(monkeypatch, tmp_path):
    assert syncs_on_a_mac(monkeypatch, tmp_path / "a") == [FULL_SYNC] * 2


def test_on_a_mac_a_network_share_gets_the_sync_that_it_has(monkeypatch, tmp_path):
    assert syncs_on_a_mac(monkeypatch, tmp_path / "a", errno.ENOTSUP) == ["fsync"] * 2


def test_on_a_mac_a_failing_drive_is_not_passed_over(monkeypatch, tmp_path):
    with pytest.raises(OSError, match=os.strerror(errno.EIO)):
        syncs_on_a_mac(monkeypatch, tmp_path / "a", errno.EIO)
    assert not (tmp_path / "a").exists()
