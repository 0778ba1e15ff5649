"""The search that runs inside the sandbox, as a pytest plugin.

This package is copied beside the project under another name and runs on the project's interpreter. So it uses only
the standard library of Python 3.10 and pytest, and its imports are relative.
"""
