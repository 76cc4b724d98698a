"""Interviews and uploads that go on through anything: what is not acknowledged is sent again."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import requests

from benchmarks.rig import traffic
from benchmarks.rig.site import Site
from benchmarks.rig.traffic import Member, Unacknowledged
from tests.support.servers import wait_for

T = TypeVar("T")
GIVE_UP_SECONDS = 140  # a signed request is good for 150
CUT_OFF = ("ConnectionResetError", "RemoteDisconnected")


@dataclass
class Couriers:
    site: Site
    files: Callable[[Member], dict[int, bytes]]
    seats: int = 8
    twice: bool = False
    seen: Counter[str] = field(default_factory=Counter)
    uploaded: list[Member] = field(default_factory=list)
    sending: threading.Event = field(default_factory=threading.Event)
    upload_now: threading.Event = field(default_factory=threading.Event)
    stopping: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def at_work(
        self, talkers: Iterable[Member], senders: Iterable[Member], paces: tuple[float, float]
    ) -> Iterator[None]:
        """It ends when what has been begun is finished."""
        talkers = iter(talkers)
        with ThreadPoolExecutor(self.seats + 1) as pool:
            work = [pool.submit(self._talk, talkers, paces[0]) for _ in range(self.seats)]
            work.append(pool.submit(self._upload, senders, paces[1]))
            self._work = work
            try:
                yield
            except BaseException:
                self.stopping.set()
                raise
            for each in work:
                each.result()

    def wait_for(self, event: str, times: int) -> None:
        enough = self.seen[event] + times
        if event in ("store full", "upload twice"):
            self.upload_now.set()

        def happened() -> bool:
            for each in self._work:
                if each.done():
                    each.result()
                    raise RuntimeError("There is nobody left to interview or to upload for.")
            return self.seen[event] >= enough

        wait_for(happened, f"the event {event!r}")

    def until_sending(self) -> None:
        self.sending.clear()
        assert self.sending.wait(GIVE_UP_SECONDS), "The interviews have stopped."

    def _talk(self, members: Iterator[Member], pace: float) -> None:
        def post(body: bytes, headers: dict[str, str]) -> bytes:
            return self._deliver("turn", partial(self._post, body, headers))

        for member in members:
            for _ in traffic.interview(self.site, member, post):
                self.stopping.wait(pace)
            if self.stopping.is_set():
                return

    def _upload(self, members: Iterable[Member], pace: float) -> None:
        for member in members:
            self._deliver("upload", partial(self._send_files, member))
            self.uploaded.append(member)
            self.upload_now.wait(pace)
            self.upload_now.clear()
            if self.stopping.is_set():
                return

    def _post(self, body: bytes, headers: dict[str, str]) -> bytes:
        self.sending.set()
        try:
            return traffic.post_to_skill(self.site.url, body, headers)
        except Unacknowledged as error:
            self.seen.update(["failed", *(["cut off"] if str(error) in CUT_OFF else [])])
            raise

    def _send_files(self, member: Member) -> int:
        try:
            response = traffic.upload(self.site, member, self.files(member))
        except requests.RequestException as error:
            raise Unacknowledged from error
        if "Retry-After" in response.headers and "store is full" in response.text:
            self.seen["store full"] += 1
        if response.status_code >= 500:
            raise Unacknowledged
        response.raise_for_status()
        return response.json()["id"]

    def _deliver(self, kind: str, send: Callable[[], T]) -> T:
        """While `twice` is set, two copies go at once, and then a late third."""
        if self.twice:
            with ThreadPoolExecutor(2) as pool:
                replies = [*pool.map(_persist, [send, send]), _persist(send)]
            self.seen[f"{kind} twice"] += 1
            self.seen["different reply"] += any(reply != replies[0] for reply in replies)
        else:
            replies = [_persist(send)]
        self.seen[kind] += 1
        return replies[0]


def _persist(send: Callable[[], T]) -> T:
    deadline = time.monotonic() + GIVE_UP_SECONDS
    while time.monotonic() < deadline:
        with suppress(Unacknowledged):
            return send()
        time.sleep(0.3)
    return send()
