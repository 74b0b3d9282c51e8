"""When a population first reached each map, and when it achieved it."""

import numpy as np

from rc_gym.kernels.world.placing import MAPS

RECORDS_TO_ACHIEVE = 11


class Milestones:
    """Follows the best fitness from record to record."""

    def __init__(self) -> None:
        # A column for each map. The rows: its streak of records, then the tournaments at which
        # it was reached and achieved, or 0.
        self.table = np.zeros((3, MAPS), np.int64)

    def note(self, tournament: int, best: int, interval: int) -> None:
        streaks, reached, achieved = self.table
        streaks[best:] = 0
        for index in range(best):
            streaks[index] += 1
            reached[index] = reached[index] or tournament
            if streaks[index] == RECORDS_TO_ACHIEVE and not achieved[index]:
                achieved[index] = tournament - (RECORDS_TO_ACHIEVE - 1) * interval

    @property
    def reached(self) -> dict[int, int]:
        return self._by_map(1)

    @property
    def achieved(self) -> dict[int, int]:
        return self._by_map(2)

    def _by_map(self, row: int) -> dict[int, int]:
        return {number: time for number, time in enumerate(self.table[row].tolist(), 1) if time}
