import os
from dataclasses import asdict

import pytest

from shellguard.config import ConfigStore, source
from shellguard.config.editing import set_value
from shellguard.errors import UserError

EVERYTHING = """\
# Mine
mode = "strict"
protected_paths = ["~/notes/", "/srv/*.db"]
trusted_installers = ["https://example.com/install/"]
log_allowed = true

[verdicts]
"git.force-push" = "ask"

[[rule]]
id = "mine.deploy"
verdict = "block"
reason = "Deploys go through CI."
when = { command = "deploy" }

[[allow]]
command = "deploy status"
"""


def test_no_file_gives_the_defaults(load):
    settings = load()
    assert (settings.mode, settings.judge.use, settings.error, settings.notices) == (
        "on",
        ("builtin",),
        None,
        (),
    )


def test_every_key_is_read(user_file, load, home):
    user_file.write_text(EVERYTHING)
    settings = load()
    assert settings.error is None
    assert (settings.mode, settings.verdicts, settings.log_allowed) == (
        "strict",
        {"git.force-push": "ask"},
        True,
    )
    assert settings.protected_paths == (f"{home}/notes", "/srv/*.db")
    assert settings.trusted_installers == ("https://example.com/install/",)
    assert (settings.rules.rule[0].id, settings.rules.allow[0].command) == ("mine.deploy", "deploy status")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + EVERYTHING,
        EVERYTHING.replace("\n", "\r\n"),
        EVERYTHING.replace("strict", "STRICT").replace('"ask"', '"Ask"').replace('"block"', '"Block"'),
        EVERYTHING.replace('"git.force-push"', "git.force-push"),
    ],
    ids=["bom", "crlf", "letter-case", "unquoted-id"],
)
def test_a_file_as_people_save_it_reads_the_same(user_file, load, saved):
    user_file.write_text(EVERYTHING)
    clean = asdict(load())
    user_file.write_bytes(saved.encode())
    assert asdict(load()) == clean


def test_one_object_is_handed_out_until_an_edit(user_file, load):
    user_file.write_text('mode = "on" ')
    assert load() is load()
    status = user_file.stat()
    user_file.write_text('mode = "off"')
    os.utime(user_file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert load().mode == "off"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b'mode = "of"', "mode: 'of' is not one of off, watch, on, strict, guarded"),
        (b'mdoe = "off"', "unknown key `mdoe`"),
        (b"mode = off", "line 1"),
        ('mode = "off"'.encode("utf-16"), "save it as UTF-8"),
        (b"version = 2", "version: this release reads version 1"),
        (
            b'[verdicts]\n"git.force-push" = "yes"',
            "verdicts.\"git.force-push\": 'yes' is not one of allow, ask",
        ),
        (b'[verdicts]\n"git.no-such" = "allow"', "git.no-such"),
        (b'disposable_paths = "/data"', "disposable_paths: Expected `array`"),
        (b'disposable_paths = ["data"]', "disposable_paths: 'data' must start with / or ~/"),
        (b'trusted_installers = ["https://"]', "trusted_installers: 'https://' is not the start of a URL"),
        (b"[[allow]]", "allow[0]: it names no command"),
        (b'[[rule]]\nid = "a.b"', "rule[0]: missing key `verdict`"),
        (b'[program.tool]\noption = "-f"', 'program."tool": unknown key `option`'),
        (b'[judge.route.mine]\nkind = "ollama"', 'judge.route."mine": missing key `url`'),
        (b'[judge.route.mine]\nkind = "chat"', "'chat' is not one of ollama, openai, systemone"),
        (b"#" * (source.MAX_BYTES + 1), "over the limit"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_mistake_is_named_and_the_last_good_file_stands(user_file, load, content, expected):
    user_file.write_text('mode = "guarded"')
    load()
    user_file.write_bytes(content)
    after_restart = ConfigStore().load(None, os.environ)
    for settings in (load(), after_restart):
        assert settings.error.startswith(f"{user_file}: ")
        assert expected in settings.error
        assert (settings.mode, settings.notices) == ("guarded", (settings.error,))


def test_the_last_good_file_stands_with_nowhere_to_save_it(user_file, load, home):
    (home / ".local").write_text("not a folder")
    user_file.write_text('mode = "guarded"')
    load()
    user_file.write_text("mode =")
    assert load().mode == "guarded"


def test_a_mistake_does_not_bring_back_a_deleted_file(user_file, load):
    user_file.write_text('mode = "off"')
    load()
    user_file.unlink()
    load()
    user_file.write_text("mode =")
    assert load().mode == "on"


def test_a_file_that_others_can_write_is_refused(user_file, load):
    user_file.write_text('mode = "off"')
    user_file.chmod(0o666)
    assert load().mode == "on"
    assert f"chmod go-w {user_file}" in load().error
    user_file.chmod(0o644)
    assert load().mode == "off"


def test_a_fifo_is_not_waited_for(project_file, load):
    os.mkfifo(project_file)
    assert "is not a regular file" in load().error


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_setting_a_value_keeps_the_rest(user_file, load, newline):
    original = EVERYTHING.replace("\n", newline).encode()
    user_file.write_bytes(original)
    set_value(("judge", "use"), ["selene", "builtin"], os.environ)
    assert user_file.read_bytes().startswith(original)
    assert user_file.read_bytes().count(newline.encode()) == user_file.read_bytes().count(b"\n")
    assert load().judge.use == ("selene", "builtin")


def test_setting_a_value_makes_the_file(load):
    set_value(("mode",), "strict", os.environ)
    assert load().mode == "strict"


@pytest.mark.parametrize(("content", "value"), [("mode =", "on"), ('mode = "on"', "sideways")])
def test_setting_a_value_never_writes_a_broken_file(user_file, content, value):
    user_file.write_text(content)
    with pytest.raises(UserError, match=str(user_file)):
        set_value(("mode",), value, os.environ)
    assert user_file.read_text() == content
