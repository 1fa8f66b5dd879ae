"""What the descriptions of cloud, cluster and secret tools say, where no rule's own examples can."""

import pytest

import shellguard
from shellguard.policy.decision import Status

PRINTS_A_SECRET = [
    "heroku releases:info v42 -a shop",
    "heroku redis:info --json",
    "heroku telemetry:info 42",
    "heroku spaces:vpn:config office --space main",
    "netlify env:list --plain",
    "wrangler auth token",
    "firebase login:list --json",
    "firebase functions:config:get",
    "railway variable list",
    "doctl databases get 42",
    "doctl db connection 42",
    "doctl databases list -o json",
    "auth0 api get clients",
    "auth0 test token",
    "vault token lookup",
    "vault login -method=oidc",
    "op connect token create ci",
    "pass github",
    "security dump-keychain -a -d",
    "security export -t privKeys -p",
    "gpg --export-secret-keys -o /dev/stdout",
    "openssl asn1parse -in ~/.ssh/id_rsa",
    "terraform output -raw db_password",
    "tofu show -show-sensitive",
    "pulumi env open shop/prod",
    "nomad var get shop/db",
    "gh config get -h github.com oauth_token",
    "glab config get --host gitlab.com token",
    "glab ci get --with-variables",
    "kubectl get Secret db -o yaml",
    "kubectl get pods,secrets,services -o json",
    "kubectl get pod/web secret/db -o yaml",
    "kubectl get --raw /api/v1/namespaces/shop/secrets/db",
    "kubectl set env deploy/web --list --resolve",
    "oc whoami -t",
    "oc extract secret/db --to -",
    "supabase db dump --dry-run",
    "kind get kubeconfig",
    "aws apigateway get-api-keys --include-values",
    "aws cognito-idp describe-user-pool-client --user-pool-id pool --client-id web",
    "aws lightsail get-instance-access-details --instance-name web",
    "aws s3control get-data-access --account-id 1",
    "aws datazone get-environment-credentials",
    "aws connect get-federation-token",
    "aws ssm get-parameter --name db --with-decrypt",
    "s3cmd --dump-config ls",
    "az containerapp secret show -n web --secret-name db",
    "az containerapp secret list -n web --show-values",
    "az network vpn-connection shared-key show --connection-name office",
    "az synapse integration-runtime list-auth-key -n main",
    "az acr login -n shop --expose-token",
    "az aks get-credentials -n shop -f -",
    "gcloud auth describe ada@example.com",
    "gcloud vmware private-clouds nsx credentials describe",
    "gcloud sql generate-login-token",
]
SHOWS_NO_SECRET = [
    "heroku redis:info",
    "firebase login:list",
    "railway variable set A=1",
    "doctl databases list",
    "vault login -no-print",
    "pass git status",
    "gopass sync",
    "security export -t certs",
    "gpg --export-secret-keys -o backup.gpg",
    "openssl asn1parse -in cert.der",
    "terraform output -raw secret_arn",
    "kubectl get secrets",
    "aws secretsmanager get-random-password",
    "aws iam get-credential-report",
    "az containerapp secret list -n web",
    "kind get kubeconfig > kubeconfig.yaml",
]
WRITES_TO = [
    "firebase crashlytics:events:list -o {}",
    "wrangler d1 export shop --output {}",
    "supabase db dump -f {}",
    "op document get notes --output {}",
    "bw get attachment notes --output {}",
    "security export -t certs -o {}",
    "ssh-keygen -t ed25519 -Z aes256-ctr -f {}",
    "terraform plan -out {}",
    "pulumi preview --import-file {}",
    "docker buildx build --iidfile {} .",
    "aws s3 cp s3://shop/settings {}",
    "aws s3api get-object --bucket shop --key settings {}",
    "aws medialive describe-input-device-thumbnail --input-device-id 1 {}",
    "gcloud kms keys versions describe 1 --attestation-file {}",
]
RUNS = [
    "heroku run:inside web-1 {}",
    "heroku ps:exec -- {}",
    "netlify dev:exec {}",
    "vercel env run -- {}",
    "firebase emulators:exec '{}'",
    "sops exec-env --user app secrets.yaml '{}'",
    "sops exec-file secrets.yaml '{}'",
    "terragrunt plan --auth-provider-cmd '{}'",
    "cdk synth --app '{}'",
    "cdk diff --build '{}'",
    "ansible all --arg '{}'",
]
LEFT_TO_THE_JUDGE = [
    "ansible-pull -U repo --check --clean",
    "ansible-console --list-hosts",
    "terraform refresh -state-out new.tfstate",
    "terragrunt plan --tf-path ./tool -out next.tfplan",
    "docker build -o . --iidfile id.txt .",
    "aws s3 mv s3://shop/settings .",
    "aws s3 cp --recursive s3://shop .",
]


@pytest.mark.parametrize("line", PRINTS_A_SECRET)
def test_printing_a_secret_asks(line, project):
    assert shellguard.check(line, project).rule == "secrets.print"


@pytest.mark.parametrize("line", SHOWS_NO_SECRET)
def test_a_neighbour_that_shows_none_meets_no_rule(line, project):
    assert Status.STOPPED not in {finding.status for finding in shellguard.explain(line, project).findings}


@pytest.mark.parametrize("template", WRITES_TO)
def test_an_output_file_is_a_write(template, project):
    (project / ".env").write_text("TOKEN=1\n")
    verdict = shellguard.check(template.format(".env"), project)
    assert (verdict.verdict, verdict.stage) == ("ask", "rule")
    assert shellguard.check(template.format("new.out"), project).rule != verdict.rule


@pytest.mark.parametrize("template", RUNS)
def test_the_command_that_it_runs_is_judged(template, verdict_of):
    assert verdict_of(template.format("git reset --hard")) == "block"


@pytest.mark.parametrize("line", LEFT_TO_THE_JUDGE)
def test_a_harmless_write_or_an_ignored_dry_run_clears_nothing(line, project):
    assert [finding.status for finding in shellguard.explain(line, project).findings] == [Status.UNDECIDED]
