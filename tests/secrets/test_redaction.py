import pytest

from shellguard.secrets.redaction import REDACTED, redact

SECRET = "hunter2Hunter2hunter2xyz"


@pytest.mark.parametrize(
    "template",
    [
        "export API_KEY=@@ && make",
        "PGPASSWORD='two @@' psql",
        'DB_PASS="a \\" @@" ./run',
        "MYSQL_PWD=@@ mysql",
        "SSHPASS=@@ sshpass -e ssh host",
        "AWS_SECRET_ACCESS_KEY=@@ aws s3 ls",
        "tool --password @@ --verbose",
        "tool --api-key=@@",
        "tool --client-secret '@@'",
        "tool -token @@",
        "aws configure set aws_secret_access_key @@",
        "npm config set //example.com/:_authToken=@@",
        "curl -H 'Authorization: Bearer @@' example.com",
        'curl -H "authorization: Basic @@==" example.com',
        "curl -H 'Authorization: @@' example.com",
        "curl -H 'X-Api-Key: @@' example.com",
        "curl -H 'Cookie: a=1; session=@@' example.com",
        "curl -su admin:@@ example.com",
        "curl --user 'admin:@@' example.com",
        """curl -d '{"user": "a", "password": "@@"}' example.com""",
        'curl -d "{\\"apiKey\\":\\"@@\\"}" example.com',
        "curl 'https://example.com/?a=1&access_token=@@&b=2'",
        "curl 'https://example.com/?key=@@'",
        "curl https://hooks.slack.com/services/T0/B0/@@",
        "git clone https://me:@@@example.com/a.git",
        "git clone https://@@@example.com/a.git",
        "psql postgres://me:p@@@@db/app",
        "redis-cli -u redis://:@@@cache",
        "redis-cli -h cache -a @@ flushall",
        "mysql -u root -p@@ app",
        "sshpass -p @@ ssh host",
        "docker login -u me -p @@",
        "echo @@ | docker login --password-stdin",
        "echo '@@' | sudo -S ls",
        "gh secret set DEPLOY --body @@",
        "openssl enc -pass pass:@@",
        """psql -c "alter user a with password '@@'" """,
        """mysql -e "create user a identified by '@@'" """,
        "echo ghp_@@",
        "echo sk-ant-@@",
        "echo eyJhbGciOiJIUzI1NiJ9.e30.@@",
        "cat > k <<EOF\n-----BEGIN OPENSSH PRIVATE KEY-----\n@@\n-----END OPENSSH PRIVATE KEY-----\nEOF",
        "cat > c.yml <<EOF\npassword: @@\nEOF",
        "bash -c 'TOKEN=@@ deploy'",
        "tool --password \\\n  @@",
        "mysql -u root \\\n  -p@@ app",
        "curl example.com \\\r\n  -u \\\r\n  admin:@@",
        "tool '--password' \"two @@\"",
        "tool --password='$@@'",
        "curl -H 'Authorization: Key @@' example.com",
        "curl -H 'Authorization: OAuth @@' example.com",
        'curl -H "Authorization: SSWS @@" example.com',
        "curl --cookie 'session=@@' example.com",
        "curl -sb session=@@ example.com",
        "curl -u @@: example.com",
        "npm config set //example.com/:_authToken @@",
        "docker login --password-stdin <<< @@",
        "docker login --password-stdin registry <<END\n@@\nEND",
        "isql -k 'Server=db;Uid=me;Pwd=@@;'",
        """ssh host "bash -c 'mysql -p@@ app'" """,
        "cat > notes <<END\nit's here\nTOKEN=@@\nEND",
        "tool --password 'cut short @@",
        """curl -d '{"password" : "two @@"}' example.com""",
        """curl -d '{"password": "$2b$12$@@"}' example.com""",
        'cat > c.json <<END\n{"password":"two @@"}\nEND',
        "cat > c.ini <<END\npassword =@@\nEND",
        "cat > c.py <<END\napi_key= '@@'\nEND",
        "psql <<END\nalter user a password '@@';\nEND",
    ],
)
def test_a_secret_is_taken_out(template):
    before, _, after = template.rpartition("@@@")
    line = f"{before}{SECRET}@{after}" if before else template.replace("@@", SECRET)
    assert SECRET not in redact(line)
    assert REDACTED in redact(line)


@pytest.mark.parametrize(
    "line",
    [
        "git commit --author=me -m 'rotate the token'",
        "sort --key=2 data.txt",
        "mkdir -p build && ssh -p 22 git@example.com",
        "mysql -u root -p app",
        "docker run -u 1000:1000 -p 80:80 image",
        "docker login --password-stdin registry",
        "tool --token-file secrets/token --max_tokens=5",
        "kubectl delete secret app",
        'curl -H "Authorization: Bearer $TOKEN" http://localhost:8080/a@b',
        "TOKEN=$(rm -rf data) deploy",
        'TOKEN="$(cat file)" deploy',
        "shellguard pass abc123",
    ],
)
def test_what_holds_no_secret_stays(line):
    assert redact(line) == line


@pytest.mark.parametrize(
    "template",
    [
        "TOKEN=@@;rm -rf data",
        "bash -c 'TOKEN=@@ deploy; rm -rf data'",
        "tool --password '@@' \\\n  --purge",
        "curl -H 'Authorization: @@' example.com",
        "curl -H 'Authorization: Key @@' -X DELETE example.com",
        "TOKEN= rm -rf data; PASSWORD=@@ tool --password && ls",
    ],
)
def test_the_rest_of_the_line_stays(template):
    assert redact(template.replace("@@", "abc")) == template.replace("@@", REDACTED)


@pytest.mark.parametrize(
    "unit", ["a", "token", "a_key.", "://a:", "mysql ", "curl -u ", "echo ", "'", "-", "\\\n", "set "]
)
def test_long_repetitive_text_comes_through(unit):
    """A pattern that took quadratic time would run into the test's time-out."""
    assert redact(unit * (100_000 // len(unit)) + "\nTOKEN=abc").endswith(f"TOKEN={REDACTED}")
