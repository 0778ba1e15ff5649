"""What changed in a Kubernetes cluster, and what is sick in it."""
