"""What `inquest doctor` and the Sources page check. A module here yields findings from any of these functions:

`check(config)`, `check_project(config, project)` and, for what takes too long for a web page,
`check_project_thoroughly(config, project)`.
"""
