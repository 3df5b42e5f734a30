"""The benchmarks report truly, on a fake clock, and each row's results agree with its peers'."""

import pytest

from benchmarks import __main__ as command
from benchmarks import race
from benchmarks.areas import WORK
from benchmarks.work import Allowance, Contest, Side, Target, UnavailableError, Verdict, Work


@pytest.fixture
def report(monkeypatch, capsys):
    """Run a made-up row, whose calls advance a clock and return `answer`."""
    clock = [0]
    monkeypatch.setattr(race, "perf_counter", lambda: clock[0])

    def side(name, durations, units, answer):
        def call():
            clock[0] += durations.pop(0)
            return answer

        return Side(name, call, units, lambda ours, theirs: Verdict(ours == theirs, "answer"))

    def run(target, answer=1):
        ours = side("ours", [1, 9, 4, 8], 4, 1)  # the first call is the warm-up
        peers = [side("slow", [7] * 4, 1, answer), side("fast", [6] * 4, 2, 1)]
        work = Work(
            name="row", title="", unit="job", setup=lambda _: Contest(ours, peers), target=target
        )
        monkeypatch.setattr(command, "WORK", {"row": work})
        status = command.main([])
        return status, [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return run


def test_ratios_are_of_best_times_per_unit_with_the_fastest_peer_first(report):
    status, lines = report(Target(7, 8, "slow"))
    assert status == 0
    assert lines[-4:] == [
        "ours 1 s/job ok: answer",
        "fast 3 s/job 3x ok: answer",
        "slow 7 s/job 7x ok: answer",
        "target against slow: first 7x met, tuned 8x MISSED",
    ]


def test_a_target_without_a_peer_is_a_time_limit(report):
    assert report(Target(2, 0.5))[1][-1] == "target: first under 2 s met, tuned under 0.5 s MISSED"


def test_an_allowance_is_made_of_the_peers_times(report):
    target = Target(Allowance({"slow": 0.1, "fast": 0.2}), Allowance({"fast": 0.1}, 0.6))
    assert report(target)[1][-1] == "target: first under 1.3 s met, tuned under 0.9 s MISSED"
    assert report(Target(Allowance({"absent": 1})))[1][-1] == "target: not judged"


def test_results_that_disagree_fail_the_run(report):
    status, lines = report(Target(1), answer=2)
    assert (status, lines[-2]) == (1, "slow 7 s/job 7x WRONG: answer")


def test_a_row_without_its_data_is_shown_as_skipped(monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("FASTENS_DATA", str(tmp_path))
    assert command.main(["deep-trees"]) == 0
    assert "skipped: needs diabetes.csv" in capsys.readouterr().out


@pytest.mark.parametrize("name", [name for name, work in WORK.items() if not work.script])
def test_each_row_agrees_with_its_peers(name):
    try:
        timings = race.race(WORK[name], repeats=1, scale=0.02)
    except UnavailableError as reason:
        pytest.skip(str(reason))
    verdicts = [timing.verdict for timing in timings if timing.verdict]
    assert verdicts
    assert [verdict.detail for verdict in verdicts if not verdict.ok] == []
    if target := WORK[name].target:
        assert target.against in [timing.name for timing in timings]
