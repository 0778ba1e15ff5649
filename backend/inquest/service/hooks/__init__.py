"""Work that follows investigations or lives with the server. A module here defines either function, or both.

`on_finished(context, investigation)` hears each time an investigation comes to rest: at a report, after a decision,
on failure and on cancellation. After a crash it may hear the same ending twice.

`run_in_background(context, stop)` runs in a thread of one server at a time, and returns when `stop` is set or when it
has nothing to do. If it raises, it is started again.
"""
