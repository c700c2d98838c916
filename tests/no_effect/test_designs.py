"""The quick part of the suite. `python -m tests.no_effect` runs all 20 seeds of each design."""

import pytest

from tests.no_effect import designs
from tests.no_effect.judge import verdict


@pytest.mark.parametrize("design", designs.NO_EFFECT)
def test_a_design_without_an_effect_gives_no_signal(design):
    assert verdict(design(0), 0) in ("no signal", "confounded")


@pytest.mark.parametrize("design", [designs.plain, designs.triplicates, designs.small_table])
def test_an_effect_in_a_sound_design_is_found(design):
    assert verdict(design(0, 1.5), 0) == "signal"
