import markdown


def test_an_unclosed_tag_in_code():
    assert markdown.markdown("`<p`\n\n<div>\n*a*\n</div>") == "<p><code>&lt;p</code></p>\n<div>\n*a*\n</div>"
