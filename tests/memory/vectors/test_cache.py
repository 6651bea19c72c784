import numpy as np
import pytest

from bot.memory.vectors.cache import VectorCopy


def test_a_copy_gives_the_cosines_of_its_originals_nearest_first():
    vectors = np.random.default_rng(0).normal(size=(50, 384)).astype(np.float32)
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    (found,) = VectorCopy.of([str(place) for place in range(50)], vectors).nearest(3 * vectors[7:8], 10)
    assert len(found) == 10
    assert next(iter(found)) == "7"
    assert list(found.values()) == sorted(found.values(), reverse=True)
    assert found == pytest.approx({name: units[int(name)] @ units[7] for name in found}, abs=0.01)
