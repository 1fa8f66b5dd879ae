"""The server on threads of the test's own process, where its parts can be slowed or broken."""

import errno
import gc
import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest

from shellguard.audit.database import Database
from shellguard.daemon import server
from shellguard.daemon.installation import Installation
from shellguard.daemon.state import DaemonState
from shellguard.daemon.transport import client, folder, listener, wire
from shellguard.daemon.transport.wire import Verb
from shellguard.judge.interface import Estimate
from shellguard.request import Request
from shellguard.sessions import approver, grants
from shellguard.workspace import Workspace
from tests.e2e.world import wait_until

UNKNOWN = "frobnicate --all"


@pytest.fixture
def daemon(monkeypatch, tmp_path, home):
    monkeypatch.setattr(server, "_TICK_SECONDS", 0.02)
    hook_file = tmp_path / "hook.bash"
    hook_file.touch()
    path, state = folder.prepare(os.environ), DaemonState()
    running = server.Server(listener.Listener(str(path)), state, Installation(str(tmp_path)))
    thread = threading.Thread(target=running.run)
    thread.start()
    wait_until(lambda: client.is_listening(path))

    def request(line, *fields, mode="strict"):
        settings = (f"HOME={home}", "SHELLGUARD_JUDGE=off", f"SHELLGUARD_MODE={mode}")
        head = [("kind", "sandbox"), ("pid", "999999999"), ("cwd", str(home)), ("line", line)]
        return wire.write_request(os.urandom(4).hex(), [*head, *(("env", one) for one in settings), *fields])

    def send(*arguments, **options):
        return client.exchange(path, request(*arguments, **options))

    yield SimpleNamespace(
        path=path, state=state, thread=thread, hook_file=hook_file, request=request, send=send
    )
    running.stop()
    thread.join()


def held_up(judging, done):
    def estimate(question, waiting):
        judging.release()
        done.wait()
        return Estimate(0.0)

    return estimate


def test_a_program_gets_the_decision_that_the_pipeline_gives(daemon, home):
    many = "; ".join(f"touch {'name' * 100}{number}" for number in range(200))  # more than a pipe holds
    for line in ("ls", "git push --force caf\udce9", f"{many}; git push --force"):
        request = Request(line, str(home), dict(os.environ))
        fields = client.decide(line, request.cwd, request.environment)
        assert fields == json.loads(json.dumps(daemon.state.guard.decide(request).summary()))


def test_a_program_gets_none_for_what_cannot_be_sent(daemon):
    assert client.decide("ls\0", "/", os.environ) is None


def test_a_program_gets_none_with_no_daemon():
    assert client.decide("ls", "/", os.environ) is None


def test_a_slow_judge_holds_up_nobody_and_is_waited_for(daemon, monkeypatch):
    judging, done = threading.Semaphore(0), threading.Event()
    monkeypatch.setattr(daemon.state.guard.judge, "estimate", held_up(judging, done))
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 1)
    with ThreadPoolExecutor(8) as pool:
        slow = [pool.submit(daemon.send, UNKNOWN) for _ in range(8)]
        assert all(judging.acquire(timeout=30) for _ in slow)
        assert daemon.send("ls").verb is Verb.ALLOW
        time.sleep(1.2)
        done.set()
    assert {call.result().verb for call in slow} == {Verb.ALLOW}


@pytest.mark.parametrize(("listing", "reply"), [([("functions", "")], ""), ([], "function=ls")])
def test_only_a_shell_that_leaves_out_its_functions_gets_a_condition(daemon, listing, reply):
    fields = [("kind", "terminal"), ("early", "yes"), *listing]
    assert daemon.send("ls", *fields) == (Verb.UNLESS if reply else Verb.ALLOW, reply)


def test_a_line_allowed_on_a_condition_that_fails_is_checked_again(daemon):
    turn = [("kind", "terminal"), ("shell", "1"), ("turn", "1")]
    assert daemon.send("ls", *turn, ("early", "yes")).verb is Verb.UNLESS
    assert daemon.send("ls", *turn, ("functions", "other")).verb is Verb.ALLOW
    assert daemon.send("ls", *turn, ("functions", "ls")) == (Verb.WANT, "function=ls")


def test_calls_are_answered_when_no_more_threads_can_start(daemon, monkeypatch):
    def no_more(thread):
        raise RuntimeError("can't start new thread")

    judging, done = threading.Semaphore(0), threading.Event()
    monkeypatch.setattr(daemon.state.guard.judge, "estimate", held_up(judging, done))
    callers = threading.Barrier(3)

    def call():
        callers.wait()
        return daemon.send(UNKNOWN).verb

    assert daemon.send("ls").verb is Verb.ALLOW
    with ThreadPoolExecutor(2) as pool:
        calls = [pool.submit(call) for _ in range(2)]
        monkeypatch.setattr(threading.Thread, "start", no_more)
        callers.wait()
        both_are_judged = all(judging.acquire(timeout=5) for _ in calls)
        done.set()
    assert both_are_judged
    assert [call.result() for call in calls] == [Verb.ALLOW] * 2


def test_a_late_reply_never_reaches_the_next_caller(daemon):
    slot = folder.SLOTS[0]
    (daemon.path / folder.request_name(slot)).write_bytes(daemon.request("ls"))
    never_read = os.open(daemon.path / folder.reply_name(slot), os.O_RDWR)
    (daemon.path / folder.WAKE_UP).write_text(str(slot))
    wait_until(lambda: not (daemon.path / folder.request_name(slot)).exists())
    assert daemon.send(UNKNOWN).verb is Verb.REFUSE
    assert os.read(never_read, 99).endswith(b" allow \n")
    os.close(never_read)


def test_claims_that_are_never_announced_are_freed(daemon, monkeypatch):
    monkeypatch.setattr(listener, "ABANDONED_SECONDS", 0.05)
    for slot in folder.SLOTS:
        (daemon.path / folder.request_name(slot)).touch()
    wait_until(lambda: not list(daemon.path.glob("*.q")))
    monkeypatch.setattr(listener, "ABANDONED_SECONDS", 5)
    assert daemon.send("ls").verb is Verb.ALLOW


def test_a_slot_comes_back_once_the_disk_has_room(daemon, monkeypatch):
    def no_room(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr(os, "mkfifo", no_room)
        assert [daemon.send(line).verb for line in ("ls", UNKNOWN)] == [Verb.ALLOW, Verb.REFUSE]
    monkeypatch.setattr(listener, "ABANDONED_SECONDS", 0)
    wait_until(lambda: not list(daemon.path.glob("*.q")) and len(list(daemon.path.glob("*.r"))) == 64)


def test_a_malformed_request_or_a_fault_is_never_an_allow(daemon, monkeypatch):
    assert client.exchange(daemon.path, daemon.request("ls")[:-3]).verb is Verb.DOWN
    with monkeypatch.context() as broken:
        broken.setattr(daemon.state.guard, "decide", None)
        assert daemon.send("ls").verb is Verb.DOWN
    assert daemon.send("ls").verb is Verb.ALLOW


@pytest.mark.parametrize("fields", [[], [("kind", "terminal"), ("early", "yes")]])
def test_the_config_is_read_once_for_a_line(daemon, monkeypatch, fields):
    load = Mock(wraps=daemon.state.guard.config.load)
    monkeypatch.setattr(daemon.state.guard.config, "load", load)
    assert daemon.send("ls", ("functions", ""), *fields).verb is Verb.ALLOW
    assert load.call_count == 1


def test_a_fault_in_finding_the_project_is_an_ask(daemon, monkeypatch):
    monkeypatch.setattr(Workspace, "project", property(Mock(side_effect=[OSError, OSError, None])))
    assert "needs a person's approval" in daemon.send("ls", mode="on").text


def test_it_exits_when_idle(daemon, monkeypatch):
    monkeypatch.setattr(server, "IDLE_SECONDS", 0)
    wait_until(lambda: not daemon.thread.is_alive())
    assert not client.is_listening(daemon.path)


def test_it_exits_after_an_upgrade(daemon):
    os.utime(daemon.hook_file, (1, 1))
    wait_until(lambda: not daemon.thread.is_alive())


def test_a_pass_expires(daemon, monkeypatch):
    for seconds, verb in ((60, Verb.ALLOW), (-1, Verb.REFUSE)):
        monkeypatch.setattr(grants, "GRANT_SECONDS", seconds)
        assert daemon.send(UNKNOWN).verb is Verb.REFUSE
        client.command("give-pass", os.environ)
        assert daemon.send(UNKNOWN).verb is verb


def test_an_ask_that_no_approver_answers_in_time_is_refused(daemon, monkeypatch):
    monkeypatch.setattr(approver, "WAIT_SECONDS", 0.1)
    monkeypatch.setattr(daemon.state.approver, "is_present", lambda: True)
    assert "needs a person's approval" in daemon.send(UNKNOWN).text


def test_memory_and_open_files_stay_flat(daemon, home):
    def after(requests):
        for number in requests:
            line = f"{UNKNOWN if number % 10 == 0 else 'ls'} {number}"
            daemon.send(line, ("shell", str(number)), ("turn", "1"))
        wait_until(lambda: not list(daemon.path.glob("*.q")))
        logged = requests.stop // 10
        wait_until(lambda: len(Database({"HOME": str(home)}).read()[1]) == logged)
        gc.collect()
        return len(gc.get_objects()), psutil.Process().num_fds()

    (objects, files), (later_objects, later_files) = after(range(600)), after(range(600, 1200))
    assert later_objects - objects < 300
    assert later_files <= files
