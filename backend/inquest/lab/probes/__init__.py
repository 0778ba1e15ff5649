"""Modules that are copied into the sandbox and report from inside the project's own interpreter.

They use the standard library alone and run on old Pythons. Inquest itself never imports them.
"""
