from mako.template import Template

source = '<%def name="title(text)">${text}</%def><%self:title text="${first} and ${second}"/>'
page = Template(source).render(first="Tea", second="cake")
assert page == "Tea and cake", page
