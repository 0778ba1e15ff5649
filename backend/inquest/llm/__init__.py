"""The model client: tiers, retries, budget."""
