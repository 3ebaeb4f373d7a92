"""Readers and writers at once. Afterwards, every acknowledged change must be there."""

import random
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import batched, count

from serving.client import percentiles
from serving.pages import addresses


class Mixed:
    def __init__(self, server, rows, minutes):
        self.server, self.rows, self.end = server, rows, time.monotonic() + minutes * 60
        self.times, self.events, self.expected = defaultdict(list), [], {}

    def _turns(self, seed):
        client, rng = self.server.client(), random.Random(seed)
        for turn in count():
            if time.monotonic() > self.end:
                return
            yield client, rng, turn

    def match(self):
        for client, rng, turn in self._turns(1):
            if turn % 100:
                client.post("/api/match", {"record": rng.choice(self.rows)})
                self.times["match"].append(client.seconds)
            else:
                client.post("/api/match/batch", {"records": rng.sample(self.rows, 500)})
                self.times["batch of 500"].append(client.seconds)

    def browse(self):
        pages = [
            own for listed in addresses(self.server.client(), self.rows).values() for own in listed
        ]
        for client, rng, _ in self._turns(2):
            client.get(rng.choice(pages), expected=(200, 307))
            self.times["page"].append(client.seconds)
            time.sleep(0.2)

    def write(self):
        for client, rng, turn in self._turns(3):
            live = [id_ for id_, row in self.expected.items() if row]
            id_ = rng.choice(live) if turn % 4 > 1 else f"new{turn}"
            row = None if turn % 8 == 7 else rng.choice(self.rows) | {"id": id_}
            address = f"/api/records/main/{id_}?confirm=true"
            report = client.send("PUT" if row else "DELETE", address, row)
            self.times["record written"].append(client.seconds)
            self.expected[id_] = row
            self.events.append(report["event"])

    def decide(self):
        for client, rng, turn in self._turns(4):
            with suppress(IndexError):
                task = rng.choice(client.get("/api/queue?limit=20")["tasks"])
                decision = {"left": task["left"], "right": task["right"], "if_open": True}
                decision["decision"] = rng.choice(["same", "different", "unsure"])
                event = client.post("/api/decisions", decision, expected=(200, 409, 422)).get(
                    "event"
                )
                self.times["decision"].append(client.seconds)
                self.events.append(event)
                if event and turn % 5 == 0:
                    self.events.append(client.post("/api/undo", {"event": event})["event"])
            time.sleep(1)

    def _lost(self, start):
        client, logged, more = self.server.client(), [], True
        while more:
            page = client.get(f"/api/changes?after={logged[-1] if logged else start}&limit=1000")
            logged, more = logged + [event["event"] for event in page["events"]], page["more"]
        lost = len(set(filter(None, self.events)) - set(logged))
        lost += logged != list(range(start + 1, start + 1 + len(logged)))
        for id_, row in self.expected.items():
            stored = client.get(f"/api/records/main/{id_}", expected=(200, 404)).get("rows")
            lost += stored != (
                row and [{header: v for header, v in row.items() if v and header != "id"}]
            )
        return lost

    def run(self):
        first = self.server.client().send("PUT", "/api/records/main/first", self.rows[0])
        memory = []
        with ThreadPoolExecutor() as threads:
            jobs = [
                threads.submit(own) for own in (self.match, self.browse, self.write, self.decide)
            ]
            while time.monotonic() < self.end:
                time.sleep(0.25)
                memory.append(self.server.mebibytes())
            for job in jobs:
                job.result()
        for name, seconds in self.times.items():
            print(f"  {name}: {percentiles(seconds)}")
        tenths = list(batched(memory, len(memory) // 10, strict=False))[:10]
        print(
            f"  least MiB in each tenth: {list(map(min, tenths))}; most: {list(map(max, tenths))}"
        )
        print(f"  lost: {self._lost(first['event'])} of {len(self.events)} changes")
