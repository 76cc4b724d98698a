"""What users' files say. Nothing here needs a database, so a dry run needs no installation."""
