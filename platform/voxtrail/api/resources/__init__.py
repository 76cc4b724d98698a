"""The resources: each is a serializer and a few calls to services."""
