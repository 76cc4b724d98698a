"""The voice channels: thin adapters around the one interview."""
