import humanize

label = humanize.naturalsize(300.0)
assert label == "300 Bytes", label
