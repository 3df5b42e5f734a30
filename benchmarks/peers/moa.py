"""MOA, in a Java process of its own. The jar is capymoa's, which is found but never imported."""

import shutil
import subprocess
import weakref
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter

import numpy as np

_LOOP = Path(__file__).with_name("Prequential.java")


def _jar():
    spec = find_spec("capymoa")
    return Path(spec.origin).parent / "jar" / "moa.jar" if spec and spec.origin else None


def lacks():
    """Say what the machine lacks to run MOA, or return None."""
    if not (shutil.which("java") and shutil.which("javac")):
        return "needs a JDK"
    if not ((jar := _jar()) and jar.is_file()):
        return "needs moa.jar: pip install --no-deps capymoa"
    return None


class Learner:
    """Each call is a test-then-train pass with a new model, and returns its accuracy.

    The first call starts the process, and repeats the pass for `warm_up` seconds for the JIT
    compiler. The process waits between calls, and ends with this object.
    """

    def __init__(self, learner, X, y, *, warm_up, n_categories=None):
        self.learner, self.X, self.y, self.warm_up = learner, X, y, warm_up
        self.n_categories = n_categories or [0] * X.shape[1]
        self.java = None

    def __call__(self):
        if self.java:
            return self._pass()
        self.start()
        start = perf_counter()
        accuracy = self._pass()
        while perf_counter() - start < self.warm_up:
            self._pass()
        return accuracy

    def start(self):
        """Start the process, and send it the rows."""
        # The serial collector keeps MOA to one thread.
        command = ["java", "-XX:+UseSerialGC", "-cp", _jar(), _LOOP, self.learner]
        self.java = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        weakref.finalize(self, _stop, self.java)
        classes, codes = np.unique(self.y, return_inverse=True)
        sizes = np.array([*self.X.shape, len(classes), *self.n_categories], ">i4")
        self._ask(sizes.tobytes() + np.column_stack([self.X, codes]).astype(">f8").tobytes())

    def chances(self):
        """Make a pass, and return its accuracy and the probability given to each row's class."""
        answer = self._ask(b"p")
        return answer[0] / len(self.y), np.nan_to_num(answer[1:])

    def _pass(self):
        return self._ask(b"\n")[0] / len(self.y)

    def _ask(self, data):
        with suppress(BrokenPipeError):  # then no answer comes either
            self.java.stdin.write(data)
            self.java.stdin.flush()
        answer = self.java.stdout.readline()
        if not answer:
            raise RuntimeError(f"MOA stopped on {self.learner!r}; Java's own message is above")
        return [float(word) for word in answer.split()]


def _stop(java):
    java.kill()
    java.communicate()
