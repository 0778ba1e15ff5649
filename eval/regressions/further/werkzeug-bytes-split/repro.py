import sys

from werkzeug.datastructures import MultiDict

form = MultiDict({"signature": b"abc"})
if form.getlist("signature") != [b"abc"]:
    sys.exit(f"signature sent as {form.getlist('signature')}")
