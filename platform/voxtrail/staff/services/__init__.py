"""The mail that a study sends of its own accord."""
