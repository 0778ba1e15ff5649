from jinja2 import Template

text = Template("{% if 'gift' in tags %}wrapped{% else %}plain{% endif %}").render()
assert text == "plain", text
