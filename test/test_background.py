import threading
from contextlib import closing

from placewise_core.ros.background import Background


def test_timers_run_during_a_job_and_its_result_comes_on_the_executor(network):
    ticked, results = threading.Event(), []

    def collect(job):
        results.append((job.result(), threading.current_thread()))

    with closing(Background(network.probe, collect)) as background:
        background.start(lambda: ticked.wait(60))
        assert background.is_busy
        network.probe.create_timer(0.01, ticked.set)
        network.wait(lambda: not background.is_busy)
    assert results == [(True, threading.current_thread())]


def test_an_abandoned_job_is_never_handed_over(network):
    results = []
    with closing(Background(network.probe, lambda job: results.append(job.result()))) as background:
        background.start(lambda: "stale")
        background.abandon()
        background.start(lambda: "fresh")
        network.wait(lambda: results)
        network.spin(0.1)
    assert results == ["fresh"]
