"""Crashes, full disks and company. Each leaves the workspace before or after a whole operation."""

import random
import resource
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import samewise
from samewise.schema.progress import WAITING

# Loads once its imports are done, so that a kill falls within the load.
LOADER = """
import sys, samewise
workspace = samewise.Workspace(sys.argv[1])
workspace.load(sys.argv[3], source="warm-up", dry_run=True)
print("ready", flush=True)
workspace.load(sys.argv[2])
"""


@pytest.fixture(scope="module")
def large_file(crowd, tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "large.csv"
    crowd(5000, seed=3).drop("entity").write_csv(path)
    return path


@pytest.fixture
def state(groups):
    def of(workspace):
        return groups(workspace), [event.kind for event in workspace.log()]

    return of


def run_load(db, path, **options):
    line = [sys.executable, "-m", "samewise", "load", path, "--db", db]
    return subprocess.run(line, capture_output=True, text=True, check=False, **options)


def test_a_load_that_is_killed_happens_whole_or_not_at_all(
    new_db, examples, large_file, state, seed
):
    with samewise.Workspace(new_db()) as undisturbed:
        undisturbed.load(*examples)
        before, start = state(undisturbed), time.perf_counter()
        undisturbed.load(large_file)
        duration, after = time.perf_counter() - start, state(undisturbed)
    with samewise.Workspace(db := new_db()) as workspace:
        workspace.load(*examples)
        line = [sys.executable, "-c", LOADER, db, large_file, examples[0]]
        with subprocess.Popen(line, stdout=subprocess.PIPE) as loader:
            assert loader.stdout.readline() == b"ready\n"
            time.sleep(duration * random.Random(seed + 1).uniform(0.1, 0.9))
            loader.send_signal(signal.SIGKILL)
        assert state(workspace) in (before, after)
        workspace.load(large_file)
        assert state(workspace) == after


def check_refused_and_unharmed(done, workspace, before, state, people):
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert state(workspace) == before
    assert workspace.load(people("1,Annika,Vossberg"), source="a").entities == {"created": 1}


def test_sqlite_survives_running_out_of_room(tmp_path, examples, large_file, state, people):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_100_000, 1_100_000))

    with samewise.Workspace(tmp_path / "w.db") as workspace:
        workspace.load(*examples)
        workspace.load(large_file, dry_run=True)  # so that the other process compiles nothing
        before, done = (
            state(workspace),
            run_load(tmp_path / "w.db", large_file, preexec_fn=limit_files),
        )
        assert "w.db: disk I/O error" in done.stderr
        check_refused_and_unharmed(done, workspace, before, state, people)


def test_postgres_survives_running_out_of_room(start_postgres, examples, large_file, state, people):
    with (
        start_postgres(largest_file=1_100_000) as new_db,
        samewise.Workspace(db := new_db()) as workspace,
    ):
        workspace.load(*examples)
        before, done = state(workspace), run_load(db, large_file)
        assert "could not extend file" in done.stderr
        check_refused_and_unharmed(done, workspace, before, state, people)


def test_readers_go_on_and_a_second_writer_waits(db, ws, bystanders, people, state):
    ws.load(people("1,Annika,Vossberg,1971-03-04"), source="a")
    before, is_midway, is_waiting = state(ws), threading.Event(), threading.Event()
    may_finish = threading.Event()

    def pause(stage):
        if stage == "Saving entities":
            is_midway.set()
            assert may_finish.wait(60)

    def load(progress, rows, source):
        with samewise.Workspace(db, progress=progress) as workspace:
            return workspace.load(rows, source=source)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(load, pause, bystanders, "crowd")
        try:
            assert is_midway.wait(120)
            twin = people("1,Annika,Vossberg,1971-03-04")
            second = pool.submit(
                load, lambda stage: stage == WAITING and is_waiting.set(), twin, "b"
            )
            assert is_waiting.wait(60)
            assert (state(ws), ws.show("a:1").records) == (before, ["a:1"])
        finally:
            may_finish.set()
        assert first.result().event < second.result().event
    assert ws.show("a:1").records == ["a:1", "b:1"]


def test_two_processes_may_create_one_workspace_at_once(db, ws, examples, groups):
    with ThreadPoolExecutor() as pool:
        done = list(pool.map(lambda path: run_load(db, path), examples))
    assert [process.returncode for process in done] == [0, 0]
    assert groups(ws) == groups(samewise.resolve(*examples))


def test_an_open_workspace_sees_what_another_has_loaded(db, ws, bystanders, people):
    ws.load(bystanders, source="crowd")
    with samewise.Workspace(db) as other:
        other.load(people("1,Annika,Vossberg,1971-03-04"), source="a")
        other.rebuild()
        other.load(people("2,Piet,Okonkwo,1985-07-30"), source="a")
    report = ws.load(
        people("3,Annika,Vossberg,1971-03-04", "4,Piet,Okonkwo,1985-07-30"), source="a"
    )
    assert (report.entities, report.refitted) == ({"updated": 2}, False)
