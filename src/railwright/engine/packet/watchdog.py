"""The PFC watchdog. Like a real one it polls, and drops the packets of a port that has been paused for too long."""

import numpy as np

from railwright.engine.packet.core._event_loop import EventLoop
from railwright.engine.packet.core._faults import discard, stuck_ports
from railwright.engine.packet.core._hardware import Hardware
from railwright.engine.packet.layout import Layout
from railwright.engine.packet.protocols import PS
from railwright.engine.packet.stall import cycle_of
from railwright.engine.trace import WatchdogAlarm

POLLS_PER_DETECTION = 4
MAX_ALARMS = 100


class Watchdog:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._detection_ps = layout.ports.watchdog_ps
        self.longest_ps = int(self._detection_ps.max())
        watched = self._detection_ps[self._detection_ps > 0]
        self.next_s = self._period_s = watched.min() / PS / POLLS_PER_DETECTION if len(watched) else np.inf
        self.alarms: list[WatchdogAlarm] = []

    def poll(self, hardware: Hardware, loop: EventLoop, now_s: float) -> None:
        if now_s < self.next_s:
            return
        self.next_s = now_s + self._period_s
        stuck = stuck_ports(hardware, self._detection_ps, loop.clock)
        link = self._layout.ports.link
        if len(stuck):
            if len(self.alarms) < MAX_ALARMS:
                self.alarms.append(WatchdogAlarm(now_s, link[stuck], link[cycle_of(hardware.waits())[:-1]]))
            loop.modify_ports(lambda: discard(hardware, stuck))
