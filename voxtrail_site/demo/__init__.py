"""A simulated study, in an installation of its own."""
