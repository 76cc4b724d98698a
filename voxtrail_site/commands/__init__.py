"""One module for each `voxtrail` subcommand, imported only when it is run."""
