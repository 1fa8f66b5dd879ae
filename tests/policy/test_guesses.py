"""Commands and SQL among the arguments of programs that are not known to run them."""

import pytest

import shellguard

ASKS = {
    "pssh -h hosts 'rm -rf /var/lib'": "files.delete-system-folder",
    "queue add -- rm -r src": "files.delete-tree",
    "queue add rm -rf src": "files.delete-tree",
    """aws ssm send-command --parameters 'commands=["dropdb shop"]'""": "database.drop",
    "toolchain run git push --force": "git.force-push",
    "profiler stat -e cycles dropdb shop": "database.drop",
    "watcher --exec='npx prisma migrate reset'": "database.reset",
    "aws ecs execute-command --command 'rm -rf /srv/data'": "files.delete-tree",
    "sqlite-utils app.db 'drop table users'": "sql.drop",
    "warehouse --sql='DELETE FROM users'": "sql.every-row",
    "echo 'TRUNCATE orders;' | warehouse": "sql.every-row",
    "viewer ~/.ssh/id_rsa": "secrets.print",
    "qrencode -t ansi < ~/.ssh/id_ed25519": "secrets.print",
}
NO_RULE = [
    "hypervisor shutdown 104",
    "queue kill 1",
    "tunnel -i ~/.ssh/id_rsa web",
    "viewer ~/.ssh/id_rsa.pub",
    "realpath ~/.ssh/id_rsa",
    "test -f ~/.aws/credentials",
    "queue add -- rm -rf node_modules",
    "warehouse 'DELETE FROM users WHERE id = 4'",
    "notifier 'reboot required'",
    "assistant 'git reset --hard is what broke it'",
    "tracker new 'Drop table users'",
    "tracker new --title 'rm -rf src'",
    "pgrep -f 'rm -rf src'",
    "pytest -k 'git push --force'",
    "queue add 'git commit -m \"unclosed'",
]


@pytest.mark.parametrize(("line", "rule"), ASKS.items())
def test_a_match_asks_even_where_the_rule_would_block(project, line, rule):
    verdict = shellguard.check(line, project)
    assert (verdict.verdict, verdict.rule, verdict.safer) == ("ask", rule, None)


@pytest.mark.parametrize("line", NO_RULE)
def test_subcommands_prose_and_harmless_commands_are_left_alone(project, line):
    verdict = shellguard.check(line, project)
    assert verdict.verdict == "allow" or verdict.stage == "judge"


def test_the_judge_sees_only_the_program_itself(project):
    assert shellguard.explain("queue add -- git gc", project).judged == (("queue", "add", "--", "git", "gc"),)
