"""The forms in which programs take and print secrets. `§` is where the secret stands."""

import json
import random
import string

import pytest

from thrice.producers.events import clean
from thrice.producers.redact import MARK, redact, shapes

PASSWORD = "Tr0ub" + "4dor9x"


def key(length=32, letters=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(seed).choices(letters, k=length))


# Any value is a secret here, even a plain word.
CERTAIN = [
    '{"name": "DB_PASSWORD", "value": "§"}',
    '[{"value": "§", "name": "API_TOKEN"}, {"value": "debug", "name": "LOG"}]',
    '[{"name": "LOG", "value": "debug"}, {"name": "STRIPE_KEY", "value": "§"}]',
    "env:\n- name: LOG\n  value: debug\n- name: DB_PASSWORD\n  value: §\n- name: A\n  value: b",
    '    env:\n      - name: DB_PASSWORD\n        value: "§"\n    image: shop',
    "env:\n  - value: §\n    name: DB_PASSWORD\n  - value: debug\n    name: LOG",
    "env:\n  - name: DB_PASSWORD\n    value: |\n      §\n  - name: LOG",
    '{\n "Name": "/shop/db",\n "Type": "SecureString",\n "Value": "§",\n "Version": 1\n}',
    "aws ssm put-parameter --name /shop/db/password --value § --overwrite",
    "aws ssm put-parameter --name /shop/db --value '§' --type SecureString",
    '{"Name": "shop", "SecretString": "§"}',
    "aws secretsmanager create-secret --name shop --secret-string §",
    "--parameters ParameterKey=DBPassword,ParameterValue=§ ParameterKey=Env,ParameterValue=prod",
    '[{"ParameterKey": "DBPassword", "ParameterValue": "§"}]',
    "Parameters:\n  Db:\n    NoEcho: true\n    Default: §\n  Env:\n    Default: prod",
    "Parameters:\n  Env:\n    Default: prod\n  DBPassword:\n    Type: String\n    Default: §",
    '{"adminPassword": {"value": "§"}, "size": {"value": "small"}}',
    '{"db": {"sensitive": true, "type": "string", "value": "§"}}',
    'variable "db_password" {\n  type = string\n  default = "§"\n}',
    'set {\n  name  = "auth.rootPassword"\n  value = "§"\n}',
    "az keyvault secret set --vault-name shop --name db --value §",
    '{"id": "https://shop.vault.azure.net/secrets/db/1", "tags": {}, "value": "§"}',
    "apiVersion: v1\nkind: Secret\nmetadata:\n  name: shop\ndata:\n  url: §\ntype: Opaque",
    "apiVersion: v1\ndata:\n  a.txt: §\n  b: §\nkind: Secret\nmetadata:\n  name: shop",
    "kind: ConfigMap\ndata:\n  a: b1\n---\nkind: Secret\nstringData:\n  a: |\n    §\n",
    "items:\n- apiVersion: v1\n  data:\n    a: §\n  kind: Secret\n"
    "- apiVersion: v1\n  data:\n    a: plain\n  kind: ConfigMap",
    '{"apiVersion": "v1", "data": {"url": "§", "b": "§"}, "kind": "Secret"}',
    "kubectl create secret generic shop --from-literal=url=§ -n shop",
    "users:\n- name: ana\n  user:\n    client-key-data: §\n",
    "<server><id>shop</id><password>§</password></server>",
    "<wsse:Password>§</wsse:Password>",
    '<wsse:Password Type="text">§</wsse:Password>',
    "<apiKey><![CDATA[§]]></apiKey>",
    '<add key="ClearTextPassword" value="§" /><add key="User" value="ana" />',
    '<property name="password">§</property>',
    "<property>\n  <name>fs.s3a.secret.key</name>\n  <value>§</value>\n</property>",
    "<key>API_TOKEN</key>\n<string>§</string>",
    "db:\n  password: |\n    §\n  host: db",
    "client_secret: >-\n  §\nhost: db",
    "machine example.com login ana password §",
    "machine example.com\n  login ana\n  password §\n",
    "echo 'db.example.com:5432:shop:ana:§' > ~/.pgpass",
    "*:*:*:postgres:§\n",
    "STRIPE_KEY=§ npm start",
    "REDIS_PASS=§ ADMIN_TOKEN=§ npm start",
    "Driver={odbc};UID=ana;PWD={§};",
    '<input type="password" value="§">',
    "login ana\npassword §",
    "cat <<< § | docker login --password-stdin",
    'export MAPS_KEY="§"',
    '{"STRIPE_KEY": "§"}',
    "environment:\n  STRIPE_KEY: §",
    "ENV API_TOKEN §",
    "npm config set //registry.example.com/:_authToken §",
    "ana:§@tcp(db:3306)/shop",
    "jdbc:oracle:thin:ana/§@db:1521/shop",
    "sqlplus ana/§@shop",
    "gh auth login --with-token <<< §",
    'gh auth login --with-token <<< "§"',
    "docker login -u ana --password-stdin <<EOF\n§\nEOF",
    "echo § | docker login -u ana --password-stdin",
    "printf '%s' \"§\" | helm registry login example.com --password-stdin",
    "echo '§' | sudo -S make install",
    "twine upload -u __token__ -p § dist/*",
    "curl -U a:§ https://example.com",
    "curl -sSu a:§ https://example.com",
    "curl 'https://example.com/?a=1&b=2' \\\n  --user 'a:§'",
    "sqlcmd -S db -U sa -P § -Q 'select 1'",
    "ldapsearch -D cn=admin -w § -b dc=shop",
    "keytool -list -storepass § -keystore shop.jks",
    "openssl pkcs12 -export -passout pass:§",
    "htpasswd -bc users ana §",
    "gh secret set DEPLOY --body §",
    "java -Ddb.password=§ -jar shop.jar",
    "requirepass §",
    "create user ana with password '§';",
    'requests.get(url, auth=("ana", "§"))',
    "define('DB_PASSWORD', '§');",
    'password: str = "§"',
    "[db]\npassword = §\nhost = db",
    "name,password\nana,§\nben,§",
]
# Here it takes a value that looks like a password.
LIKELY = [
    "stripe_key: §",
    '{"primaryKey": "§", "key2": "§"}',
    "https://§@o1.ingest.example.com/2",
    "poetry publish -u ana -p §",
    'smtp.login("ana", "§")',
    'process.env.JWT_SECRET || "§"',
    "ana:§@db.example.com:5432/shop",
    "ALERT_WEBHOOK_URL=https://example.com/§",
    'const mapsKey = "§";',
    "DB_PASSWORD_PROD=§",
    "the password is §.",
    "**Password:** `§`",
    "| password | § |",
    "secrets:\n  db: §\n  file: ./db.txt",
    "password:\n  §\nhost: db",
    '{"passwords": ["§", "§"]}',
    'headers.set("X-Api-Key", "§")',
    "curl -u §: https://example.com",
]
# And here a random one.
POSSIBLE = [
    '[{"keyName": "key1", "permissions": "FULL", "value": "§"}]',
    '{"key1": "§", "key2": "§"}',
    '{"primaryKey": "§", "secondaryKey": "§"}',
    '{"auths": {"example.com": {"auth": "§"}}}',
    "_auth=§",
    "KeyName  Permissions  Value\nkey1     FULL         §",
    "AWS Secret Access Key [None]: §",
    "api_keys:\n  - §\n  - §\n",
    "GITHUB_TOKEN_CI=§",
    "Incorrect API key provided: §.",
    "tool --key § run",
    "SENTRY_DSN=https://§@o1.ingest.example.com/2",
    "git clone https://§@example.com/shop.git",
    "https://shop.example.com/api/run?code=§",
    "curl https://chat.example.com/hooks/§ -d hi",
]


@pytest.mark.parametrize(
    ("forms", "secrets"),
    [
        (CERTAIN, ["swordfish", PASSWORD, key()]),
        (LIKELY, [PASSWORD, key()]),
        (POSSIBLE, [key(), key(32, "0123456789abcdef"), key(24, string.ascii_lowercase + "123")]),
    ],
)
def test_only_the_secret_goes(forms, secrets):
    results = {(form, redact(form.replace("§", each))) for form in forms for each in secrets}
    assert [result for form, result in results if result != form.replace("§", MARK)] == []


@pytest.mark.parametrize(
    "written",
    [
        json.dumps,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "".join(f"{n:6}\t{line}\n" for n, line in enumerate(text.split("\n"), 8)),
    ],
    ids=["within JSON", "CRLF", "numbered lines"],
)
def test_it_goes_however_the_text_is_wrapped(written):
    forms = CERTAIN + LIKELY + POSSIBLE
    results = (redact(written(form.replace("§", key()))) for form in forms)
    assert [result for result in results if key() in result] == []


@pytest.mark.parametrize(
    "address",
    [
        "https://hooks.slack.com/services/§T0AB12CD3/B0EF45GH6/{}",
        "https://discord.com/api/webhooks/§123456789012345678/{}",
        "https://shop.webhook.office.com/webhookb2/§{0}@{0}/IncomingWebhook/{0}",
        "https://hooks.zapier.com/hooks/catch/§1234567/ab1cd2e/",
        "https://api.telegram.org/§bot123456789:AA{}/sendMessage",
    ],
)
def test_a_webhook_keeps_only_its_site_and_route(address):
    whole = address.replace("§", "").format(key())
    assert redact(f"curl {whole} -d hi") == f"curl {address.partition('§')[0]}{MARK} -d hi"


@pytest.mark.parametrize(
    ("form", "secret"), [('{"auth": "§"}', "dXNlcjpwYXNz"), ("密码：§", PASSWORD)]
)
def test_a_short_encoded_login_and_a_label_in_another_script(form, secret):
    assert redact(form.replace("§", secret)) == form.replace("§", MARK)


def test_a_secret_that_is_json_goes_whole():
    text = json.dumps({"SecretString": json.dumps({"db": "swordfish"}), "Name": "shop"})
    assert json.loads(redact(text)) == {"SecretString": MARK, "Name": "shop"}


def test_every_listed_prefix_is_found():
    for prefix in (*shapes.PREFIXES, "hf_", "sk-", "sk_", "key-", "re_" + key(8) + "_"):
        assert redact(f"401: {prefix}{key(40)} was refused") == f"401: {MARK} was refused"


@pytest.mark.parametrize(
    "given",
    [
        {"env": [{"name": "LOG", "value": "debug"}, {"name": "DB_PASSWORD", "value": "§"}]},
        {"Name": "/shop/db", "Type": "SecureString", "Value": "§"},
        {"Parameters": [{"ParameterKey": "DBPassword", "ParameterValue": "§"}]},
        {"kind": "Secret", "metadata": {"name": "shop"}, "stringData": {"url": "§"}},
        {"adminPassword": {"type": "string", "value": "§"}},
        {"env": {"STRIPE_KEY": "§", "SORT_KEY": "name"}},
        {"auth": ["ana", "§"]},
        {"headers": [["X-Api-Key", "§"], ["Accept", "text/html"]]},
        {"passwords": ["§", "§"]},
        {"selector": "#password", "text": "§"},
        {"argv": ["twine", "upload", "-p", "§"]},
    ],
)
def test_objects_lose_only_the_secret(given):
    def holding(value):
        return json.loads(json.dumps(given, ensure_ascii=False).replace("§", value))

    event = clean({"kind": "step", "tool": "call", "input": holding(PASSWORD)})
    assert event["input"] == holding(MARK)


def test_ordinary_settings_and_code_stay():
    texts = [
        '{"name": "LOG_LEVEL", "value": "debug"}',
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db-v2\n      key: pw",
        "kind: ConfigMap\ndata:\n  mode: fast\n---\nkind: Secret\nmetadata:\n  name: shop",
        'STORAGE_KEY = "theme"',
        "SORT_KEY=name CACHE_KEY=deps-v2 SSH_KEY=~/.ssh/id_ed25519 PASSWORD_FILE=/run/db",
        '{"key": "SHOP-1234", "issue_key": "SHOP-1234", "max_tokens": 4096}',
        '{"key": "123e4567-e89b-42d3-a456-426614174000"}',
        'fields = ("user", "password", "email")',
        "ssh://git@example.com/shop.git https://example.com/docs/hooks/use-effect",
        "https://example.com/repos/shop/cart/hooks/12345678",
        "echo y | shop login; echo done | tee log; unzip -p shop.zip; git hash-object --stdin",
        "WIP on move-credential-store: 1801c2f2 Rename",
        "docker build -t shop/cart:1.2 . && mkdir -p build/v2 && pytest -k test_total2",
        "cart.py:1234:5:error:bad",
        "secrets:\n  - db_password\n  - api_key_v2",
    ]
    assert [redact(text) for text in texts] == texts


@pytest.mark.parametrize(
    "form",
    [
        'connection.setPassword("§");',
        "await page.getByRole('textbox', { name: 'Password' }).fill('§');",
        'driver.find_element(By.ID, "password").send_keys("§")',
        "shop login --password \\\n    § --verbose",
        "PASS: §",
        "INSERT INTO users (name, at, password)\nVALUES ('O''Neil, J', now(), '§'), ('b', 1, '§');",
        " " * 60 + "password:\n" + " " * 62 + "§\n" + " " * 60 + "host: db",
    ],
)
def test_code_and_long_lines_lose_only_the_secret(form):
    assert redact(form.replace("§", PASSWORD)) == form.replace("§", MARK)


def test_a_token_whose_letters_happen_to_have_humps_goes():
    assert redact("hf_QzxvKjwqZpfhXbvnWqkzJxcv hf_loadModelWeightsFromHub") == (
        f"{MARK} hf_loadModelWeightsFromHub"
    )


@pytest.mark.parametrize(
    "text",
    [
        "Use --token instead of --auth",
        "Pass it on standard input, not with the --password flag.",
        "passwd: Authentication token manipulation error",
        "password: too short",
        "  password: Field required",
        "access_token: expired",
        "INSERT INTO users (name, password) VALUES (%s, %s), ('a', NULL), ('b', crypt(:pw))",
        'secret=os.environ["SHOP"]',
        "--- PASS: TestCart2 (0.01s)",
        "await page.getByLabel('Name').fill('Ana Novak');",
        " " * 60 + "password: |\n" + " " * 60 + "host: db",
    ],
)
def test_errors_and_sentences_about_secrets_stay(text):
    assert redact(text) == text
