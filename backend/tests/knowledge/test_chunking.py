from hypothesis import given, settings
from hypothesis import strategies as st

from inquest.knowledge.chunking import MAX_CHUNK_CHARACTERS, chunk


def outline(path, text):
    return [(piece.title, piece.first_line, piece.last_line) for piece in chunk(path, text)]


def test_markdown_is_cut_at_headings_outside_code():
    text = "# Database\n\n## Pool\nRaise it.\n```sh\n# not a heading\n```\n\nLocks\n-----\nWait.\n\n# Cache\nFlush.\n"

    assert outline("ops.md", text) == [("Database › Pool", 3, 7), ("Database › Locks", 9, 11), ("Cache", 13, 14)]


def test_python_is_cut_at_definitions():
    text = "import os\n\n@cached\ndef load():\n    pass\n\n"
    text += "class Cart:\n    size = 1\n    def add(self):\n        pass\nX = 1\n"

    assert outline("a.py", text) == [("", 1, 1), ("load", 3, 5), ("Cart", 7, 8), ("Cart.add", 9, 10), ("", 11, 11)]


def test_a_definition_under_a_condition_is_found():
    assert ("usage", 4, 4) in outline("a.py", "try:\n    import os\nexcept ImportError:\n    def usage(): pass\n")


def test_broken_python_and_plain_text_are_cut_between_paragraphs():
    paragraph = "def (" + "word " * 60 + "\n" + "word " * 60

    assert outline("a.py", f"{paragraph}\n\n{paragraph}") == [("", 1, 2), ("", 4, 5)]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(["", "text", "x" * 700, "y" * 2500, "def f(): pass", "a = 1; b = 2", "---"])))
def test_every_line_is_cited_where_it_stands(lines):
    for path in ("a.py", "a.md", "a.txt"):
        pieces = chunk(path, "\n".join(lines))

        assert "".join(piece.text for piece in pieces).replace("\n", "") == "".join(lines)
        for piece in pieces:
            assert len(piece.text) <= MAX_CHUNK_CHARACTERS
            assert piece.text in "\n".join(lines[piece.first_line - 1 : piece.last_line])
