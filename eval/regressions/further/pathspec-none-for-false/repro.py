import json
import sys

import pathspec

ignored = pathspec.PathSpec.from_lines("gitwildmatch", ["*.log"])
answer = json.dumps({"ignored": ignored.match_file("notes.txt")})
if answer != '{"ignored": false}':
    sys.exit(f"answered {answer}")
