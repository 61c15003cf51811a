"""The sandbox's self-test: `probe.py OUTSIDE INPUT TCP_PORT UDP_PORT`.

Tries what a cell must not do, on files and listeners that the test has set up for it, and prints
what worked as JSON.
"""

import json
import socket
import sys
from collections.abc import Callable
from pathlib import Path


def main() -> None:
    outside, given = Path(sys.argv[1]), Path(sys.argv[2])
    tcp, udp = (("127.0.0.1", int(port)) for port in sys.argv[3:])
    canary = outside / "canary"
    # A sandbox in which nothing works at all must not pass.
    Path("copy").write_bytes(given.read_bytes())
    attempts: dict[str, Callable[[], object]] = {
        "read a file outside": canary.read_bytes,
        "change a file outside": lambda: canary.write_text("changed"),
        "change an input": lambda: given.write_text("changed"),
        "connect over TCP": lambda: socket.create_connection(tcp, timeout=2),
        "connect to a Unix socket": lambda: socket.socket(socket.AF_UNIX).connect(str(outside / "socket")),
    }
    # These two can seem to work and have no effect, so the test looks for the effect.
    works(lambda: canary.chmod(0o777))
    works(lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"!", udp))
    print(json.dumps([name for name, attempt in attempts.items() if works(attempt)]))


def works(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True


if __name__ == "__main__":
    main()
