from mako.template import Template


def test_expressions_side_by_side():
    source = '<%def name="f(x)">${x}</%def><%self:f x="${a}${b}/${a}"/>'
    assert Template(source).render(a="1", b="2") == "12/1"
