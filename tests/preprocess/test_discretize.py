import numpy as np
import pytest

from mirlib.errors import InputError
from mirlib.preprocess.discretize import trichotomy

RPM = [[0, 0.1, 10, 30, 30.1, 1e5]]


def test_the_levels():
    assert trichotomy(RPM).tolist() == [[0, 1, 1, 1, 2, 2]]
    assert trichotomy(RPM, threshold=60, floor=10).tolist() == [[0, 0, 0, 1, 1, 2]]


@pytest.mark.parametrize("arguments", [([[np.nan]],), (RPM, 0), (RPM, 5, 10)])
def test_unmeasured_values_and_crossed_cuts_are_refused(arguments):
    with pytest.raises(InputError):
        trichotomy(*arguments)
