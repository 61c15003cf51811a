"""Limits this process, then becomes the kernel: `confine.py RULES COMMAND...`. Linux only.

RULES is JSON: `bytes`, and for Landlock the paths to `read` and to `write`. Landlock guards the
contents of files. seccomp closes what it leaves open: sockets, signals and the attributes of files.
"""

import ctypes
import errno
import json
import os
import resource
import stat
import struct
import sys

# linux/landlock.h
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 1 << 1, 1 << 2, 1 << 3, 1 << 14
MAKE_DEVICE = 1 << 6 | 1 << 11
EVERY_RIGHT = (1 << 15) - 1
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
# Before version 3 (Linux 6.2), Landlock lets any readable file be emptied.
LEAST_VERSION = 3
SCOPES_VERSION, BOTH_SCOPES = 6, 0b11

# linux/filter.h, linux/seccomp.h
LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
NUMBER, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT = 0, 4, 16, 24
ALLOW, FAIL, KILL = 0x7FFF0000, 0x00050000, 0x80000000
SET_SECCOMP, NO_NEW_PRIVILEGES = 22, 38
AF_UNIX, SOCK_STREAM = 1, 1

# Each system call has its number on these machines, in this order, or None where it is absent.
MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
SOCKET, SOCKETPAIR, PRLIMIT = (41, 198), (53, 199), (302, 261)
FIRST_UNKNOWN = 453
REFUSED = {
    "connect": (42, 203),
    "io_uring_setup": (425, 425),
    # Nothing may leave the process group, by which the kernel is ended.
    "setsid": (112, 157),
    "setpgid": (109, 154),
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "pidfd_send_signal": (424, 424),
    "setpriority": (141, 140),
    "ptrace": (101, 117),
    "unshare": (272, 97),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "memfd_create": (319, 279),
    "shmget": (29, 194),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "semget": (64, 190),
    "semctl": (66, 191),
    "msgget": (68, 186),
    "msgsnd": (69, 189),
    "msgrcv": (70, 188),
    "msgctl": (71, 187),
}
# These report success and do nothing, so that copying a file in the work folder still works.
IGNORED = {
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
}

Instruction = tuple[int, int, int, int]
libc = ctypes.CDLL(None, use_errno=True)


def main() -> None:
    rules, command = json.loads(sys.argv[1]), sys.argv[2:]
    for limit in (resource.RLIMIT_DATA, resource.RLIMIT_FSIZE):
        _, ceiling = resource.getrlimit(limit)
        cap = rules["bytes"] if ceiling == resource.RLIM_INFINITY else min(rules["bytes"], ceiling)
        resource.setrlimit(limit, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if "read" in rules:
        call("prctl", NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        landlock(rules["read"], rules["write"])
        drop_capabilities()
        seccomp()
    os.execv(command[0], command)


def call(function: str, *arguments: int | bytes | None) -> int:
    values = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(libc, function)(*values)
    if result < 0:
        sys.exit(f"this system refuses it ({os.strerror(ctypes.get_errno())})")
    return result


def landlock(read: list[str], write: list[str]) -> None:
    version = call("syscall", CREATE_RULESET, None, 0, 1)
    if version < LEAST_VERSION:
        sys.exit("it needs Linux 6.2 or later")
    handled = struct.pack("QQQ", EVERY_RIGHT, 0, BOTH_SCOPES if version >= SCOPES_VERSION else 0)
    ruleset = call("syscall", CREATE_RULESET, handled, len(handled), 0)
    for paths, rights in ((read, EXECUTE | READ_FILE | READ_DIR), (write, EVERY_RIGHT & ~MAKE_DEVICE)):
        for path in paths:
            descriptor = os.open(path, os.O_PATH)
            allowed = rights if stat.S_ISDIR(os.fstat(descriptor).st_mode) else rights & FILE_RIGHTS
            call("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, descriptor), 0)
    call("syscall", RESTRICT_SELF, ruleset, 0)


def drop_capabilities() -> None:
    """In a container the user is often root."""
    call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))


def seccomp() -> None:
    machine = os.uname().machine
    if machine not in MACHINES:
        sys.exit(f"there is no seccomp filter for {machine}")
    program = filter_for(machine)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    call("prctl", SET_SECCOMP, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)


def filter_for(machine: str) -> list[Instruction]:
    column = list(MACHINES).index(machine)
    allow, refuse = (RETURN, 0, 0, ALLOW), (RETURN, 0, 0, FAIL | errno.EPERM)
    # With any other error for a socket, libzmq aborts the kernel.
    unsupported = (RETURN, 0, 0, FAIL | errno.EOPNOTSUPP)
    # A datagram can be sent to any path without `connect`, so only streams are allowed.
    unix_stream = [(LOAD, 0, 0, SECOND_ARGUMENT), (AND, 0, 0, 0xF), *when(SOCK_STREAM, allow), unsupported]
    sockets = [(LOAD, 0, 0, FIRST_ARGUMENT), *when(AF_UNIX, *unix_stream), unsupported]
    program = [
        (LOAD, 0, 0, ARCHITECTURE),
        (IF_EQUAL, 1, 0, MACHINES[machine]),
        (RETURN, 0, 0, KILL),
        (LOAD, 0, 0, NUMBER),
        # Calls newer than these tables, and those of the x32 ABI, look absent.
        (IF_AT_LEAST, 0, 1, FIRST_UNKNOWN),
        (RETURN, 0, 0, FAIL | errno.ENOSYS),
        *when(SOCKET[column], *sockets),
        *when(SOCKETPAIR[column], *sockets),
        *when(PRLIMIT[column], (LOAD, 0, 0, FIRST_ARGUMENT), *when(0, allow), refuse),
    ]
    for numbers in REFUSED.values():
        program += when(numbers[column], refuse)
    for optional in IGNORED.values():
        program += when(optional[column], (RETURN, 0, 0, FAIL))
    return [*program, allow]


def when(value: int | None, *steps: Instruction) -> list[Instruction]:
    """Steps that are taken only if the word last loaded equals `value`."""
    return [] if value is None else [(IF_EQUAL, 0, len(steps), value), *steps]


if __name__ == "__main__":
    main()
