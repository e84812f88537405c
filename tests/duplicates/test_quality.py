"""The `quality` model's measurements, against what is known of generated frames."""

import hashlib

import numpy as np
import pytest

from dynkern.models.quality import CELLS, CYCLES, Facts, Quality
from dynkern.video.reading import Reading
from dynkern.video.settings import FitSettings
from dynkern.video.source import Source
from tests.duplicates.films import film, levels, save


def measured(source):
    model = Quality()
    reading = Reading(source, FitSettings(), watch=model.see)
    reading.skim()
    return Facts.of(Quality.checked(model.finish(reading.recording)))


@pytest.mark.parametrize("width", [256, 640])
def test_a_wave_has_its_strength_at_its_frequency_whatever_the_size(width):
    wave = 128 + 40 * np.sin(2 * np.pi * 10 * CELLS * np.arange(width) / width)
    spectra = measured(Source.of_array("wave", levels(np.tile(wave, (25, 96, 1))))).spectra
    along_rows, along_columns = spectra[:, 0], spectra[:, 1]
    np.testing.assert_allclose(along_rows[..., CYCLES <= 8], 40 / np.sqrt(2), rtol=0.01)
    assert max(along_rows[..., CYCLES >= 12].max(), along_columns.max()) < 0.5


def test_repeated_frames_do_not_count_towards_the_rate():
    frames = film(1, 4)
    rates = [measured(Source.of_array("", f)).rate for f in (frames, frames[::5].repeat(5, axis=0))]
    assert rates == [25, pytest.approx(5, abs=1)]


def test_a_long_file_is_sampled_ever_more_thinly():
    short, long = (measured(Source.of_array("", film(1, s, size=(16, 16)))) for s in (8, 128))
    assert (len(short.times), len(long.times)) == (16, pytest.approx(16 + 24 + 48, abs=1))


def test_the_digest_is_of_every_byte(tmp_path):
    path = save(tmp_path, {"a": film(1, 1)}) / "a.npy"
    facts, content = measured(Source.at(str(path))), path.read_bytes()
    assert (facts.bytes, facts.sha256) == (len(content), hashlib.sha256(content).hexdigest())
