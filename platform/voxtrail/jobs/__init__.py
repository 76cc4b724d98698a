"""Work that is owed. The database knows what it is; the broker only wakes a worker."""
