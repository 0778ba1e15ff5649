"""Hooks as in `inquest.service.hooks`, for the doors of this package."""
