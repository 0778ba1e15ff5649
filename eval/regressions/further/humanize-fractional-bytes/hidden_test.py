import humanize
import pytest


@pytest.mark.parametrize(
    ("size", "gnu", "label"), [(12.0, False, "12 Bytes"), ("300", False, "300 Bytes"), (300.0, True, "300B")]
)
def test_small_sizes_are_whole(size, gnu, label):
    assert humanize.naturalsize(size, gnu=gnu) == label
