import pytest

import shellguard
from shellguard.policy.safer import in_general

SAFER = {
    "git push origin +topic": "git push origin topic --force-with-lease",
    "git -C src reset --hard main": "git -C src stash && git -C src reset --keep main",
    "cd src && rm app.py": "cd src && git stash push -- app.py",
    "cd src && git -C .. checkout .": "cd src && git -C .. stash push -- src/app.py",
    "redis-cli -h cache -n 2 flushdb": "redis-cli -h cache -n 2 DBSIZE",
    "find . -name '*.py' -delete": "find . -name '*.py'",
    "find src -mtime -3 -delete": "find src",
    "find / -delete": "find /",
    "git push -fu origin topic": "git push -u origin topic --force-with-lease",
    "git push --forc origin main": "git push origin main",
    "kubectl delete ns -- shop": "kubectl delete ns shop --dry-run=client",
    "kubectl delete ns -- -shop": None,
    "GH_REPO=acme/shop gh repo sync --force": "GH_REPO=acme/shop gh repo sync",
    "export AWS_PROFILE=prod; aws s3 rm s3://a/b": "AWS_PROFILE=prod aws s3 rm s3://a/b --dryrun",
    "env DOCKER_HOST=ssh://db docker volume rm a": "env DOCKER_HOST=ssh://db docker volume ls",
    "sudo -u ci docker --context db volume rm a": "sudo -u ci docker --context db volume ls",
    "sudo sh -c 'DOCKER_HOST=db docker volume rm a'": "sudo env DOCKER_HOST=db docker volume ls",
    "aws-vault exec prod -- aws s3 rm s3://a/b": "aws-vault exec prod -- aws s3 rm s3://a/b --dryrun",
    "env -C src docker compose down -v": "env -C src docker compose down",
    "exec docker compose down -v": "docker compose down",
    "sudo crontab -u ci jobs.txt": "sudo crontab -u ci -l",
    "crontab -r": "crontab -l",
    "tofu -chdir=a destroy -target b -auto-approve": "tofu -chdir=a plan -destroy -target b",
    "terraform apply -auto-approve -var-file=a": "terraform plan -var-file=a",
    # No command would act on the same target, or it would do the same harm.
    "su ci -c 'docker volume rm a'": None,
    "env -C src sh -c 'cd .. && docker compose down -v'": None,
    "docker context use db && docker compose down -v": None,
    "DOCKER_HOST=$(pick) docker compose down -v": None,
    "cat app.yaml | kubectl delete -f -": None,
    "terragrunt run-all destroy": None,
    "python -c 'import redis; redis.Redis().flushall()'": None,
    'd=$(mktemp -d) && mv src "$d" && rm -rf "$d"': None,
}


@pytest.mark.parametrize(("line", "safer"), SAFER.items())
def test_a_safer_command_keeps_the_users_folder_and_arguments(project, line, safer):
    verdict = shellguard.check(line, project)
    assert (verdict.verdict != "allow", verdict.safer) == (True, safer)


def test_a_rules_page_explains_its_placeholders():
    assert in_general("{leading} plan {trailing-without -a -b}") == (
        "<the program and its own options> plan <the words after the subcommand without -a, -b>"
    )


def test_no_git_command_is_offered_outside_a_repository(home, project):
    (home / "plain").mkdir()
    offered = [shellguard.check("rm -r .", folder).safer for folder in (project, home / "plain")]
    assert offered == ["git status --short --ignored", None]
