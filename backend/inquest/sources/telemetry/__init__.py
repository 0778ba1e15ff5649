"""Metrics, traces and call graphs, read from files into the records that live sources also produce."""
