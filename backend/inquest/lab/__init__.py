"""Experiments in a sandbox: reproduce, bisect, minimise, prove."""
