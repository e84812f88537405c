from dynkern.compute.pool import WorkerLost, outcome, processes
from tests.compute.tasks import behave


def test_a_crash_or_a_hang_costs_one_task_and_a_long_task_is_let_be():
    outcomes = {}
    with processes(2) as run:
        for how, future in run(behave, ["slow", "crash", "hang", "well"], lambda how: [how]):
            try:
                outcomes[how] = outcome(future)
            except WorkerLost as lost:
                outcomes[how] = "stalled" if lost.stalled else "died"
    assert outcomes == {"slow": "slow", "crash": "died", "hang": "stalled", "well": "well"}
