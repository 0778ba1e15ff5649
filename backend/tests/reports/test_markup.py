import pytest
from markdown_it import MarkdownIt

from inquest.reports.markup import block, code, plain

HOSTILE = ["<script>x</script>", "[a](http://example.com)", "# big", "**b** _i_ `c`", "```\n# out", "&lt; a | b"]


@pytest.mark.parametrize("text", HOSTILE)
def test_text_stays_text(text):
    markdown = MarkdownIt()
    one_line = " ".join(text.split())

    _, inline, _ = markdown.parse(plain(text))
    assert [(token.type, token.content) for token in inline.children] == [("text", one_line)]
    _, inline, _ = markdown.parse(f"See {code(text)}")
    assert inline.children[1].content == one_line
    assert [token.content for token in markdown.parse(block(text))] == [f"{text}\n"]


def test_terminal_codes_are_removed():
    assert plain("\x1b[2Jgone\x07") == "gone"
