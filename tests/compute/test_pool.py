import os
from functools import partial

import pytest

from dynkern.basics.errors import InputError
from dynkern.compute.workers import Workers
from tests.compute.tasks import behave

pytestmark = pytest.mark.usefixtures("fresh_workers")


def check_endings(workers, ways, reasons, task=behave):
    with workers:
        found = dict(workers.run(task, ways))
    for how, reason in reasons.items():
        assert isinstance(found[how], InputError)
        assert reason in str(found.pop(how))
    assert found == {how: how for how in ways if how not in reasons}


def test_a_lost_worker_costs_its_own_task_alone_and_a_long_task_is_let_be():
    ways = ["slow", "crash", "first", "second", "kill", "hang", "third", "fail", "fourth"]
    reasons = {
        "crash": "crashed",
        "kill": "killed",
        "hang": "no frame for 1.5 s",
        "fail": "KeyError",
    }
    check_endings(Workers(2, patience=1.5), ways, reasons)


def test_a_hang_in_a_shared_process_ends_no_other_task():
    workers = Workers(2, patience=1.5, isolated=False)
    check_endings(workers, ["slow", "doze", "well"], {"doze": "no frame"})


def test_a_killed_task_is_tried_again_alone_and_only_then_blamed(tmp_path):
    task = partial(behave, mark=tmp_path / "killed")
    check_endings(Workers(1), ["kill", "kill once", "well"], {"kill": "lack of memory"}, task)


def test_workers_are_kept_between_calls_and_an_abandoned_run_leaves_nothing():
    with Workers(1) as workers:
        assert workers.call(behave, "pid") == workers.call(behave, "pid") != os.getpid()
        with pytest.raises(InputError, match="KeyError"):
            workers.call(behave, "fail")
        next(workers.run(behave, ["first", "slow", "third"]))
        assert list(workers.run(behave, ["well"])) == [("well", "well")]
