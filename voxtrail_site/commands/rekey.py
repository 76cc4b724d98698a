"""`voxtrail rekey`"""

import click

from voxtrail_analytics.errors import InputError


@click.command()
@click.option("--lost", is_flag=True, help="The old key is lost: remove the second factors.")
def command(lost: bool) -> None:
    """Carry the staff's second factors over to a new secret key.

    Run it with the new key in the settings. The old one is asked for.
    """
    from voxtrail_site.bootstrap import open_installation

    open_installation()

    from django.db import transaction

    from voxtrail.accounts.second_factor import stranded
    from voxtrail.backup import rekeying

    if not (before := len(stranded())):
        raise InputError("Every second factor is under the present key already.")
    if lost:
        rekeying.give_up()
        click.echo("Staff set up a new second factor when they next sign in. Ask them to, today.")
    else:
        old = click.prompt("The old secret key", hide_input=True, err=True).strip()
        with transaction.atomic():
            rekeying.carry_over(old)
            if len(stranded()) == before:
                raise InputError("That key opens none of the second factors.")
        click.echo("The second factors have been carried over.")
    click.echo("Issue any unused link codes again.")
