import click


@click.command()
def command() -> None:
    """Create the database's tables, or bring them up to date."""
    from voxtrail_site.bootstrap import open_installation

    open_installation()
    click.echo("The database is up to date.", err=True)
