from werkzeug.datastructures import MultiDict


def test_bytes_are_one_value():
    assert MultiDict({"a": b"xy", "b": bytearray(b"z")}).to_dict(flat=False) == {"a": [b"xy"], "b": [bytearray(b"z")]}


def test_bytes_are_one_value_in_an_update():
    form = MultiDict()
    form.update({"a": b"xy"})
    assert form.getlist("a") == [b"xy"]


def test_a_list_is_several_values():
    assert MultiDict({"a": [1, 2]}).getlist("a") == [1, 2]
