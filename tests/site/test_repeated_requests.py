"""Races that SQLite, with its one writer, cannot have."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from benchmarks.rig import traffic
from benchmarks.rig.site import production


def test_copies_of_a_request_that_arrive_together_on_postgresql_count_once():
    with production() as site, ThreadPoolExecutor(4) as pool:

        def post(body, headers):
            copies = pool.map(traffic.post_to_skill, [site.url] * 4, [body] * 4, [headers] * 4)
            (reply,) = set(copies)
            return reply

        site.serve()
        members = site.ask("enrol", site.study, 6)
        for member in members:
            list(islice(traffic.interview(site, member, post), 8))
        assert traffic.wrong_turns(site, members) == 0
