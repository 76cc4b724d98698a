"""`voxtrail create-admin`"""

import click

from voxtrail_analytics.errors import InputError


@click.command()
@click.argument("email")
@click.option("--name", default="", help="The name that colleagues see.")
@click.option(
    "--recover",
    is_flag=True,
    help="For an account that exists: set its password and remove its second factor.",
)
def command(email: str, name: str, recover: bool) -> None:
    """Create an administrator, who can then do the rest in a browser.

    The password is asked for, so that it stays out of the shell's history.
    """
    from voxtrail_site.bootstrap import open_installation

    open_installation()

    from django.core.exceptions import ValidationError

    from voxtrail.accounts.models import User
    from voxtrail.studies.gate import OPERATOR
    from voxtrail.studies.services.administration import create_administrator, recover_administrator

    user = User.objects.filter(email=email.strip().lower()).first()
    if user and not recover:
        raise InputError(f"{user.email} has an account. Add --recover to get back into it.")
    if recover and not user:
        raise InputError(f"{email} has no account to recover.")
    password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    try:
        if user:
            recover_administrator(by=OPERATOR, user=user, password=password)
        else:
            user = create_administrator(by=OPERATOR, email=email, name=name, password=password)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    click.echo(f"{user.email} is an administrator, and can sign in now.")
