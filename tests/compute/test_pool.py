from dynkern.compute.pool import in_threads, processes
from dynkern.compute.watchdog import WorkerLost
from dynkern.fitting.outcomes import outcomes
from tests.compute.tasks import behave


def endings(pool, ways):
    found = {}
    with pool as run:
        for how, future in run(behave, ways, lambda how: [how]):
            try:
                found[how] = future.result()
            except WorkerLost as lost:
                found[how] = lost.loss.value
    return [found[how] for how in ways]


def test_a_lost_worker_costs_its_own_task_alone_and_a_long_task_is_let_be():
    ways = ["slow", "crash", "first", "second", "kill", "hang", "third", "fourth", "fifth"]
    losses = {"crash": "crashed", "kill": "killed", "hang": "stalled"}
    assert endings(processes(2), ways) == [losses.get(how, how) for how in ways]


def test_a_hang_in_a_shared_process_ends_no_other_task():
    assert endings(in_threads(2), ["slow", "doze", "well"]) == ["slow", "stalled", "well"]


def test_a_killed_task_is_tried_again_alone_and_only_then_blamed(tmp_path):
    ways = ["kill", "kill once", "well"]
    with processes(1) as run:
        found = dict(outcomes(run, behave, ways, lambda how: [how, tmp_path / "killed"], 2))
    assert "for lack of memory" in str(found.pop("kill"))
    assert found == {"kill once": "kill once", "well": "well"}
