"""What the load, fault and scaling benchmarks share: an installation, and traffic to send it."""
