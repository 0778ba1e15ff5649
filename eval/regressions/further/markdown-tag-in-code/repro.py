import sys

import markdown

page = markdown.markdown("`<div`\n\n<div>\nhello\n</div>")
if page != "<p><code>&lt;div</code></p>\n<div>\nhello\n</div>":
    sys.exit(f"page rendered as {page!r}")
