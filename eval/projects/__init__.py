"""The cases of the suite `projects`."""
