"""Throttling: however many events arrive, the display is refreshed a few times a second."""

import threading
import time
from collections.abc import Callable

REST_SECONDS = 0.2
HEARTBEAT_SECONDS = 0.8


class Ticker:
    """Calls `refresh` on a thread that lives only while there is something to show.

    `refresh` returns whether to be called again even if nothing pokes.
    """

    def __init__(self, refresh: Callable[[], bool]) -> None:
        self._refresh = refresh
        self._poked = threading.Event()
        self._lock = threading.Lock()
        self._ticking = False

    def poke(self) -> None:
        with self._lock:
            self._poked.set()
            if not self._ticking:
                self._ticking = True
                threading.Thread(target=self._tick, name="deepcritical-panel", daemon=True).start()

    def _tick(self) -> None:
        while True:
            self._poked.clear()
            started = time.monotonic()
            again = self._refresh()
            # Resting as long as it worked leaves the run at least half of the interpreter.
            time.sleep(max(REST_SECONDS, time.monotonic() - started))
            if again:
                self._poked.wait(HEARTBEAT_SECONDS)
                continue
            with self._lock:
                if not self._poked.is_set():
                    self._ticking = False
                    return
