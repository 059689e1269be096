"""A loopback-only network namespace, which prevents a gateway's outbound connections."""

import fcntl
import os
import socket
import struct
import sys
from functools import cache
from pathlib import Path

_SET_INTERFACE_FLAGS, _UP_AND_RUNNING = 0x8914, 0x41


@cache
def isolate_network() -> bool:
    """Move this process permanently into a new network namespace, and return whether it worked.

    Without privileges this requires a user namespace, and therefore a single-threaded process.
    """
    if sys.platform != "linux":
        return False
    if os.geteuid() == 0 and _try_unshare(os.CLONE_NEWNET):
        _enable_loopback()
        return True
    # Some systems create the namespaces and then deny their use. That is irreversible, so a child
    # process tests it first.
    if (child_pid := os.fork()) == 0:
        os._exit(0 if _enter_user_namespace() else 1)
    return os.waitpid(child_pid, 0)[1] == 0 and _enter_user_namespace()


def _try_unshare(flags: int) -> bool:
    try:
        os.unshare(flags)
    except OSError:
        return False
    return True


def _enter_user_namespace() -> bool:
    user_id, group_id = os.geteuid(), os.getegid()
    if not _try_unshare(os.CLONE_NEWUSER | os.CLONE_NEWNET):
        return False
    try:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user_id} {user_id} 1")
        Path("/proc/self/gid_map").write_text(f"{group_id} {group_id} 1")
        _enable_loopback()
    except OSError:
        return False
    return True


def _enable_loopback() -> None:
    with socket.socket() as control_socket:
        fcntl.ioctl(
            control_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP_AND_RUNNING)
        )
