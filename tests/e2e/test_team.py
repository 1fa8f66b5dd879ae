"""Exceptions, watch mode and `notify`, through the real hooks."""

import json
import re

from tests.e2e.world import CARD, SHELLGUARD, wait_until


def test_allow_shows_writes_lists_and_removes_an_exception(world):
    world.hook_sandboxes()
    refusal = world.run(["bash", "-c", "touch ASKED"]).stderr
    world.logged(1)
    assert "shellguard allow 1  # `touch`" in world.run([*SHELLGUARD, "log", "stats"]).stdout
    refusal_id = re.search(r"  id +(\w+)", refusal)[1]
    assert "needs a person" in world.run([*SHELLGUARD, "allow", refusal_id]).stderr
    terminal = world.spawn([*SHELLGUARD, "allow", refusal_id])
    assert "test.ask, for `touch`" in terminal.expect(CARD)
    terminal.send("y\r")
    assert terminal.finish() == 0
    for line in ("touch ASKED2", "touch BLOCKED"):
        world.run(["bash", "-c", line])
    assert world.take() == {"ASKED2"}
    assert "1. test.ask" in world.run([*SHELLGUARD, "allow", "--list"]).stdout
    world.run([*SHELLGUARD, "allow", "--remove", "1"])
    assert world.run(["bash", "-c", "touch ASKED"]).returncode == 126


def test_watch_mode_stops_nothing_and_logs_what_it_would_have(world):
    world.configure('mode = "watch"\n')
    world.hook_sandboxes()
    results = [world.run(["bash", "-c", f"touch {name}"]) for name in ("ASKED", "BLOCKED", "PLAIN")]
    assert world.made() == {"ASKED", "BLOCKED", "PLAIN"}
    assert [result.stderr for result in results[:2]] == ["", ""]
    assert world.agent("touch BLOCKED2")[0] is None
    assert [event for event, _ in world.logged(3)] == ["would-ask", "would-block", "would-block"]


def test_notify_gets_the_redacted_event_and_is_not_waited_for(world):
    world.configure('notify = \'cat >> "$HOME/events"; until [ -e "$HOME/done" ]; do sleep 0.05; done\'\n')
    events = world.home / "events"
    try:
        assert world.agent("TOKEN=hunter2 touch BLOCKED")[0] == "deny"
        assert world.agent("touch ASKED")[0] == "ask"
        wait_until(lambda: events.exists() and events.read_text().count("\n") == 2)
    finally:
        (world.home / "done").touch()
    told = {(event["status"], event["line"]) for event in map(json.loads, events.read_text().splitlines())}
    assert told == {("refused", "TOKEN=<redacted> touch BLOCKED"), ("waiting", "touch ASKED")}
