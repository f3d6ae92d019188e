from datetime import UTC, datetime, timedelta

START = datetime(2027, 1, 12, 15, 0, 20, tzinfo=UTC)


class Clock:
    def __init__(self, at=START):
        self.at = at

    def __call__(self):
        return self.at

    def advance(self, **span):
        self.at += timedelta(**span)
