"""Parses a document for the web app. Raw HTML and images stay text."""

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from inquest.domain.postmortem import Block


def blocks_of(markdown: str) -> list[Block]:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    return _children(SyntaxTreeNode(parser.parse(markdown)))


def _children(node: SyntaxTreeNode) -> list[Block]:
    return [block for child in node.children for block in _blocks(child)]


def _blocks(node: SyntaxTreeNode) -> list[Block]:
    if node.type == "inline" or node.hidden:
        return _children(node)
    if node.type in ("text", "softbreak"):
        return [Block(tag="", text=node.content if node.type == "text" else " ")]
    if node.type in ("fence", "code_block", "code_inline"):
        return [Block(tag="code" if node.type == "code_inline" else "pre", text=node.content)]
    href = str(node.attrs.get("href", ""))
    return [
        Block(tag=node.tag, href=href if href.startswith(("https://", "http://")) else None, children=_children(node))
    ]
