import socket

import psutil
import pytest
from django.db import connection

from tests.support import api, factories, servers
from tests.support.installation import environment, ready
from voxtrail_site import processes


@pytest.mark.django_db(transaction=True)
def test_an_upload_that_a_kill_cuts_short_leaves_nothing_on_the_disk(study, tmp_path):
    token, port = api.token_for(factories.member(study, *api.SEEING), study), servers.free_port()
    env = environment(tmp_path, DATABASE_URL=f"sqlite:///{connection.settings_dict['NAME']}")
    env["TMPDIR"] = str(tmp_path)
    head = (
        f"POST /api/v1/imports/ HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 9000000\r\n\r\n"
        '--b\r\nContent-Disposition: form-data; name="files"; filename="roster.csv"\r\n\r\n'
    )

    def in_transit():
        return list(tmp_path.rglob("*.upload.csv"))

    with servers.running(processes.web(f"127.0.0.1:{port}", workers=1), env=env) as server:
        servers.wait_for(lambda: ready(f"http://127.0.0.1:{port}"), "the web server")
        with socket.create_connection(("127.0.0.1", port)) as client:
            client.sendall(head.encode() + b"Lovelace\n" * 50_000)
            servers.wait_for(in_transit, "the upload")
            (worker,) = psutil.Process(server.pid).children()
            worker.kill()
        servers.wait_for(lambda: not in_transit(), "its removal", 30)
