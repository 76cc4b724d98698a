"""The channels that record: a page that asks and listens, and a recorder beside an Echo."""
