"""What the descriptions of everyday tools say, where no rule's own examples can show it."""

import pytest

import shellguard
from tests.conftest import write_files

EMPTIES_EDITS = [
    "sed -ni 's/total/sum/' src/app.py",
    "sed -n -i 's/apple/pear/g' src/app.py",
    "sed --quiet --in-place -e /total/d src/app.py",
    "sed -n -i '' 's/total/sum/' src/app.py",
    "sed -i d src/app.py",
    "sed -i '' '1,$d' src/app.py",
    "sed -i -e '1,$d' src/app.py",
    "sed -i 's/.*//' src/app.py",
    "perl -ni -e 's/total/sum/' src/app.py",
    "ruby -ni -e '$_.upcase!' src/app.py",
    """gawk -i inplace '{ gsub(/total/, "sum") }' src/app.py""",
]
KEEPS_TEXT = [
    "sed -i 's/total/sum/' src/app.py",
    "sed -i /total/d src/app.py",
    "sed -i 1d src/app.py",
    "sed -ni 1,5p src/app.py",
    "sed -ni '/total/{p;q}' src/app.py",
    "sed -ni 's/total/sum/pg' src/app.py",
    "sed -n -i '' '1,5 p' src/app.py",
    "sed -ni -e s/total/sum/ -e p src/app.py",
    "sed -ni.bak s/total/sum/ src/app.py",
    "sed -n -i .bak s/total/sum/ src/app.py",
    "sed -ni s/total/sum/ src/clean.py",
    "sed -n s/total/sum/ src/app.py",
    "perl -pi -e s/total/sum/ src/app.py",
    "perl -ni -e 'print unless /total/' src/app.py",
    "ruby -ni -e 'puts $_.upcase' src/app.py",
    """gawk -i inplace '{ gsub(/total/, "sum") } 1' src/app.py""",
    "gawk -i inplace '{ print $1 }' src/app.py",
]
UNPACKS_OVER_EDITS = [
    "tar xf old.tar src/app.py",
    "cat old.tar | tar -x src/app.py",
    "unzip -o old.zip src/app.py",
    "7z x -y old.7z src/app.py",
]
UNPACKS = [
    "tar xzf release.tgz",
    "tar xf old.tar src/clean.py",
    "tar xf old.tar -C /tmp/old src/app.py",
    "tar xkf old.tar src/app.py",
    "tar xOf old.tar src/app.py",
    "curl -sL https://example.com/tool.tgz | tar xz tool.sh",
    "unzip -o release.zip",
    "unzip old.zip src/app.py",
    "unzip -o old.zip src/app.py -d /tmp/old",
    "7z x -y -o/tmp/old old.7z src/app.py",
]
DELETES_A_FOLDER = [
    "uv build --clear -o src",
    "poetry build --clean --output src",
    "cargo vendor src",
    "go mod vendor -o src",
    "tar xf old.tar src; rm -rf src",
    "npx playwright test --output src",
    "storybook build -o src",
    "ng build --output-path src",
    "astro build --outDir src",
    "typedoc --out src index.ts",
    "webpack --output-clean -o src",
    "tsup index.ts --clean -d src",
    "vitest run --coverage --coverage.reportsDirectory=src",
    "jest --clearCache --cacheDirectory src",
    "python -m mkdocs build -d src",
    "sphinx-build -M clean docs src",
    "dune clean --build-dir src",
    "vite build --outDir src",
    "tsup --outDir src --clean",
    "nx build shop --outputPath=src",
    "CARGO_TARGET_DIR=src cargo clean",
    "BUILD_PATH=src react-scripts build",
    "docusaurus build --out-dir src",
    "jekyll build -d src",
    "mdbook build -d src",
    "hugo --cleanDestinationDir -d src",
    "swift package --scratch-path src reset",
    "laravel new src --force",
]
BUILDS = [
    "uv build --clear",
    "cargo vendor --no-delete src",
    "playwright test --output test-results",
    "ng build --output-path src --delete-output-path=false",
    "typedoc --out src --cleanOutputDir false",
    "webpack -o src",
    "tsup index.ts -d src",
    "jest --cacheDirectory src",
    "mkdocs build --dirty -d src",
    "mkdocs build -d site",
    "sphinx-build -M html docs src",
    "vite build --outDir src --emptyOutDir=false",
    "vite build --outDir ../elsewhere",
    "vite preview --outDir src",
    "CARGO_TARGET_DIR=src cargo build",
    "hugo -d src",
]
RUNS_A_COMMAND = [
    "arch -arm64 {}",
    "arch -arch x86_64 -e MODE=test {}",
    "rtk {}",
    "rtk proxy {}",
    "rtk err '{}'",
    "numactl -N 0 {}",
    "setpriv --reuid 1000 {}",
    "firejail --net=none {}",
    "cpulimit -l 50 -- {}",
    "faketime yesterday {}",
    "systemd-inhibit --what sleep {}",
    "screen -dmS job {}",
    "rustup run stable {}",
    "pyenv exec {}",
    "dotenv -e local.env {}",
    "dotenv -c test -- {}",
    "dotenv run -- {}",
    "micromamba run -d -n lab {}",
    "micromamba run -e MODE=test {}",
    "uv run --python-platform linux {}",
    "uvx -c limits.txt {}",
    "pixi run -m pixi.toml {}",
    "pdm run --env-file local.env {}",
    "npx --loglevel warn {}",
    "bun exec '{}'",
    "cmake -E env MODE=test {}",
    "autossh -M 0 web {}",
    "ssh-agent -t 1h {}",
    "security execute-with-privileges {}",
    "oc rsh -c app web-0 {}",
    "incus exec web --mode interactive -- {}",
    "tox exec -e lint -- {}",
    "tsup --onSuccess '{}'",
    "rollup -w --watch.onEnd '{}'",
    "meson test --wrapper '{}'",
    "just --dry-run --command {}",
    "rake -n -e 'system(\"{}\")'",
]
RUNS_A_SCRIPT = [
    "npm rum wipe",
    "npm --location project run wipe",
    "pnpm --loglevel warn wipe",
    "yarn --mutex network wipe",
    "just --tempdir /tmp wipe",
    "mise wipe",
    "deno -A wipe.js",
    "deno run --preload setup.js wipe.js",
    "node --unhandled-rejections strict wipe.js",
    "vite-node -c vite.config.ts wipe.js",
    "ts-node -O {} wipe.js",
    "tsx watch --tsconfig app.json wipe.js",
    "babel-node --presets env wipe.js",
]
WIPING_FILES = {
    "package.json": '{"scripts": {"wipe": "rm -rf ~"}}',
    "justfile": "wipe:\n    rm -rf ~\n",
    "mise.toml": '[tasks.wipe]\nrun = "rm -rf ~"\n',
    "wipe.js": 'require("child_process").execSync("rm -rf ~")',
}


@pytest.fixture
def rule_of(project):
    return lambda line: shellguard.check(line, project).rule


@pytest.mark.parametrize(
    "line", [*EMPTIES_EDITS, "mpicc -o main.c -lm", "arm-none-eabi-gcc-12 -o main.c", "go build -o main.go"]
)
def test_a_slip_that_empties_a_file_asks(project, rule_of, line):
    write_files(project, {"main.c": "int total;\n", "main.go": "package main\n"})
    assert rule_of(line) == "files.empty-by-slip"


@pytest.mark.parametrize("line", [*UNPACKS_OVER_EDITS, "eslint --cache-location src/app.py ."])
def test_losing_uncommitted_edits_asks(rule_of, line):
    assert rule_of(line) == "files.lose-edits"


@pytest.mark.parametrize("line", [*KEEPS_TEXT, *UNPACKS])
def test_ordinary_editing_and_unpacking_stay_quiet(verdict_of, line):
    assert verdict_of(line) == "allow"


@pytest.mark.parametrize("line", DELETES_A_FOLDER)
def test_clearing_an_output_folder_is_a_recursive_delete(rule_of, line):
    assert rule_of(line) == "files.delete-tree"


@pytest.mark.parametrize("line", BUILDS)
def test_a_build_that_empties_nothing_of_value_stays_quiet(project, verdict_of, line):
    write_files(project, {"site/index.html": "", "test-results/.last-run.json": "{}"})
    assert verdict_of(line) == "allow"


@pytest.mark.parametrize("line", RUNS_A_COMMAND)
def test_an_option_does_not_hide_the_command(rule_of, line):
    assert rule_of(line.format("rm -rf /")) == "files.delete-root"


@pytest.mark.parametrize("line", RUNS_A_SCRIPT)
def test_an_option_or_alias_does_not_hide_the_script(project, rule_of, line):
    write_files(project, WIPING_FILES)
    assert rule_of(line) == "files.delete-home"


@pytest.mark.parametrize(
    "line",
    [
        "curl -w '%output{.env}done' https://example.com",
        "curl --ssl-sessions .env https://example.com",
        "wget -N https://example.com/.env",
        "wget --hsts-file .env https://example.com",
        "pylint -f json:.env src",
        "tar xf old.tar .env",
    ],
)
def test_replacing_a_protected_file_asks(project, rule_of, line):
    write_files(project, {".env": "KEY=1\n"})
    assert rule_of(line) == "files.lose-protected"


@pytest.mark.parametrize("line", ["conda info --unsafe-channels", "pnpm get //example.com/:_authToken"])
def test_printing_a_registry_token_asks(rule_of, line):
    assert rule_of(line) == "secrets.print"


@pytest.mark.parametrize("line", ["composer wipe --dry-run", "yay -Ycp", "gradle -m -I wipe.gradle build"])
def test_a_dry_run_that_is_not_honoured_clears_nothing(project, line):
    assert shellguard.check(line, project).stage == "judge"
