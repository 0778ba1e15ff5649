import attr


@attr.s
class Box:
    content = attr.ib()


def test_a_dict_replaces_an_instance():
    assert attr.evolve(Box(Box(1)), content={"content": 2}) == Box({"content": 2})
