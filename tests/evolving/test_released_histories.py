import hashlib
import json

import pytest
from animats import DATA

from evolution import Config, Population

CASES = json.loads((DATA / "release-0.1" / "histories.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: str(case["settings"]))
def test_a_history_is_bit_for_bit_that_of_the_first_release(case):
    population = Population(Config(seed=11, **case["settings"]))
    arrays = population.run(6000), population.genotypes, population.phenotypes
    digest = hashlib.sha256(b"".join(array.tobytes() for array in arrays))
    assert digest.hexdigest() == case["sha256"]
