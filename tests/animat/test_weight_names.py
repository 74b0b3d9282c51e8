import numpy as np
import pytest

from evolution import Animat
from evolution.anatomy import Anatomy
from rc_gym import InputError


@pytest.mark.parametrize("shape", [{}, {"hidden": 6, "biases": True}])
def test_weights_do_what_their_names_say(shape):
    anatomy = Anatomy(**shape)
    names = [anatomy.weight_name(index) for index in range(anatomy.weight_count)]
    assert len(set(names)) == len(names)
    wired = ["carrying A -> hidden 2", "hidden 2 -> attraction of water", "bias of hand for B"]
    animat = Animat(2.0 * np.isin(names, wired), **shape)
    on_grass, with_a = animat.outputs([[1] + [0] * 9, [1] + [0] * 7 + [1, 0]])
    assert np.flatnonzero(on_grass).tolist() == [66] * anatomy.biases
    assert np.flatnonzero(with_a).tolist() == [4] + [66] * anatomy.biases
    with pytest.raises(InputError, match="no weight"):
        anatomy.weight_name(anatomy.weight_count)
