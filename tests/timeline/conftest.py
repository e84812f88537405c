import pytest

from dynkern.compute import workers
from dynkern.timeline.camera import unfinished


@pytest.fixture
def on_threads(monkeypatch):
    """Starting a process, or waiting for a new file to settle, takes longer than these tests."""
    monkeypatch.setattr(workers, "processes", workers.in_threads)
    monkeypatch.setattr(unfinished, "SETTLING_SECONDS", 0)
