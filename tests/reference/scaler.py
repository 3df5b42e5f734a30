"""The running z-score of one feature, with its fence, from the rules in the manual."""

import numpy as np

WINDOW, FENCE = 96, 200


class FencedScaler:
    """Keeps every tame value, and the latest sample of each of a window's 32 places."""

    def __init__(self):
        self.kept, self.samples, self.spread, self.calm, self.time = [], {}, 0, [], 0
        self.events = set()

    def is_wild(self, x):
        if not self.spread:
            return False
        reach = min(FENCE, np.sqrt(8 * len(self.kept))) * max(np.std(self.kept), self.spread)
        return abs(x - np.mean(self.kept)) > reach

    def scale(self, x):
        if self.is_wild(x):
            return 4 * np.sign(x - np.mean(self.kept))
        values = [*self.kept, x]
        return (x - np.mean(values)) / np.std(values) if np.ptp(values) > 0 else 0.0

    def learn(self, x):
        if not np.isnan(x):
            if self.is_wild(x):
                self.events.add("wild")
            else:
                self.kept.append(x)
            self.samples[self.time % WINDOW // 3] = x
        self.time += 1
        if self.time % WINDOW == 0 and len(self.samples) >= 8:
            self.review(self.without_marker(sorted(self.samples.values())))

    def without_marker(self, values):
        common = {x for x in (values[0], values[-1]) if values.count(x) > len(values) // 4}
        rest = [x for x in values if x not in common]
        if len(rest) < 8 or not np.ptp(rest):
            return values
        far = {x for x in common if np.abs(np.array(rest) - x).min() > 50 * np.ptp(rest)}
        self.events |= {"marker"} if far else set()
        return [x for x in values if x not in far]

    def review(self, values):
        low, high = values[len(values) // 4], values[-1 - len(values) // 4]
        deviation = np.std(self.kept)
        if not self.spread:
            self.spread = (high - low) or values[-2] - values[1]
            if deviation > 10 * self.spread > 0:
                self.start_again("first window", values, self.spread)
            return
        wild = [x for x in values if self.is_wild(x)]
        self.spread = max(self.spread, high - low)
        if len(wild) >= 8 and len(set(wild)) > 1:
            self.spread = max(self.spread, np.abs(wild - np.mean(self.kept)).min())
            self.events.add("new scale")
        self.calm += [low, high]
        if low == high or deviation <= 300 * np.ptp(self.calm):
            self.calm = []
        if len(self.calm) / 2 * WINDOW > max(WINDOW, len(self.kept) / 16):
            self.start_again("calm", values, high - low)

    def start_again(self, cause, values, spread):
        self.kept = [x for x in values if abs(x - values[len(values) // 2]) <= 10 * spread]
        self.spread, self.calm = spread, []
        self.events.add(cause)
