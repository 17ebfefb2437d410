"""Secrets that are known by where a document puts them, and errors that only speak of secrets."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.redaction.redact import MARKER, redact

GENERATED = ["Vb7nRw2XqLs9Kd4t", "5d1c0b7e9a3f4c62b8e0", "k9#Tz!q2@Wm7"]
CHOSEN = ["hunter22", "Summer2031!"]
PLAIN = ["swordfish"]

# The place alone shows that this is a secret, even where it is an ordinary word.
ANY_SECRET = [
    "db:\n  password:\n    @@\n  host: db",
    "db:\r\n  password:\r\n    @@\r\n  host: db",
    "rootPassword:\n  value: @@\nreplicas: 3",
    'rootPassword:\n  type: string\n  default: "@@"',
    "passwords:\n- @@\nusers:\n- admin",
    "password: >-\n  @@\nuser: admin",
    "2031-01-02T03:04:05.1Z   password:\n2031-01-02T03:04:06.7Z     @@\n2031-01-02T03:04:07.2Z   user: admin",
    '{"db_password": {"sensitive": true, "type": "string", "value": "@@"}}',
    '"db_password": {\n  "type": "string",\n  "value": "@@"\n}',
    'variable "db_password" {\n  description = "The password"\n  default = "@@"\n}',
    '{"passwords": ["@@"]}',
    '[{"name": "DB_PASSWORD", "value": "@@"}]',
    '{\n  "name": "DB_PASSWORD",\n  "value": "@@"\n}',
    "EnvVar{Name:DB_PASSWORD,Value:@@,ValueFrom:nil,}",
    "ParameterKey=DBPassword,ParameterValue=@@",
    '<add key="SmtpPassword" value="@@" />',
    '<entry key="db.password">@@</entry>',
    "<key>Password</key>\n<string>@@</string>",
    '<wsse:Password Type="PasswordText">@@</wsse:Password>',
    "<password><![CDATA[@@]]></password>",
    "az keyvault secret set --name db-password --value @@",
    "| Name | Value |\n| --- | --- |\n| user | admin |\n| password | @@ |\n| port | 5432 |",
    "| **Admin password** | `@@` |",
    "+----------+---+\n| Field | Value |\n+----------+---+\n| adminPass | @@ |\n+----------+---+",
    "│ api_key │ @@ │",
    "| Node | Password | Rack |\n|:--|:--|:--|\n| n1 | @@ | r12 |\n| n2 | @@ | r13 |\n\n| a | b | c |",
    "||Host||Password||\n|bmc-1|@@|",
    "host,user,password\nbmc-1,root,@@\nbmc-2,root,@@",
    '"user";"password";"note"\n"root";"@@";"a;b"',
    "user\tpassword\thost\nroot\t@@\tdb",
    "HOST    USER   PASSWORD\nbmc-1   root   @@\n",
    " usename | passwd\n---------+--------\n app     | @@\n(1 row)",
    '      ~ admin_password = "@@" -> "@@" # forces replacement',
    '  master_password: "@@" => "@@"',
    '      + password = null -> "@@"',
    '      - password = "@@" -> null',
    "apiVersion: v1\ndata:\n  url: @@\n  config.json: @@\nkind: Secret\nmetadata:\n  name: app",
    "apiVersion: v1\nkind: Secret\nmetadata:\n  name: app\ndata:\n  url: @@\n---\nkind: ConfigMap\ndata:\n  mode: fast",
    "items:\n- apiVersion: v1\n  data:\n    mode: fast\n  kind: ConfigMap\n- apiVersion: v1\n  data:\n    url: @@\n  kind: Secret",
    "kind: Secret\nstringData:\n  app.ini: |\n    @@\n  url: '@@'\ntype: Opaque",
    '{"apiVersion":"v1","data":{"url":"@@","ca":"@@"},"kind":"Secret","metadata":{"name":"app"}}',
    '{\n  "kind": "Secret",\n  "data": {\n    "url": "@@"\n  },\n  "type": "Opaque"\n}',
    "Object: &{map[apiVersion:v1 data:map[url:@@] kind:Secret metadata:map[name:app]]}",
    """kubectl patch secret app -p '{"data":{"url":"@@"}}'""",
    "kubectl create secret generic app --from-literal=url=@@ --from-literal host=@@ -n team",
    "STORAGE_ACCOUNT_KEY=@@",
    "DEPLOY_CREDS_PSW=@@",
    "GITHUB_TOKEN=@@",
    "DB_PASSWORD_STAGING=@@",
    "ansible_become_pass: @@",
    "rootpw=@@",
    "API Key: @@",
    "Client secret: @@",
    'password: str = "@@"',
    "DB_PASSWORD=${DB_PASSWORD:-@@}",
    'os.environ["DB_PASSWORD"] = "@@"',
    "Password (again): @@",
    "Login failed for admin with password: @@",
    "echo @@ | podman login --password-stdin -u ci registry.example.com",
    "printf '%s' '@@' | helm registry login registry.example.com -u ci --password-stdin",
    'echo -n "@@" | base64 -d | docker login -u ci --password-stdin',
    "echo @@ \\\n  | docker login -u ci --password-stdin",
    "docker login -u ci --password-stdin <<< '@@'",
    "echo 'root:@@' | chpasswd",
    "echo @@ | sudo -S systemctl restart app",
    "echo @@ | kinit admin",
    "ipmitool -H 192.0.2.9 -U root -P @@ chassis status",
    "sqlcmd -S db -U sa -P '@@' -Q 'select 1'",
    "docker login \\\n  -u ci \\\n  -p @@ \\\n  registry.example.com",
    "Command '['/usr/bin/oc', 'login', '-u', 'ci', '-p', '@@']' returned non-zero exit status 1.",
    '["tool", "--password", "@@", "--verbose"]',
    '["mysql","-uroot","-p@@","app"]',
    "running [curl --proxy-user ci:@@ https://example.com]",
    "args:\n  - --db-password\n  - @@\n  - --verbose",
    "command:\n- redis-cli\n- -a\n- @@\n- ping",
    "smbclient //files/share -U ci%@@",
    "rabbitmqctl add_user app @@",
    "keytool -list -storepass @@",
    "$ cat .pgpass\ndb.example.com:5432:app:app:@@",
    "cat <<EOF | docker login -u ci --password-stdin\n@@\nEOF",
    "<tr><td>Password</td><td>@@</td></tr>",
    'ConvertTo-SecureString "@@" -AsPlainText -Force',
    'requests.get(url, auth=("ci", "@@"))',
    "Unseal Key 1: @@",
    "Generated password for elastic = @@",
    "Proxy-Authorization: Basic @@",
    "- value: @@\n  name: DB_PASSWORD\n- value: europe\n  name: REGION",
    "env:\r\n  - value: europe\r\n    name: REGION\r\n  - value: '@@'\r\n    name: API_TOKEN\r\n",
    "env:\n- value: |\n    @@\n  name: DB_PASSWORD",
    "- name: DB_PASSWORD\n  description: For the ledger\n  value: @@",
    '[{\n  "value": "@@",\n  "name": "SMTP_PASSWORD"\n}, {\n  "value": "europe",\n  "name": "REGION"\n}]',
    '[{"Value":"europe","Key":"region"},{"Value":"@@","Key":"db_password"}]',
    '{\n "Name": "/prod/db/password",\n "Type": "SecureString",\n "Value": "@@"\n}',
    '{"key": "DEPLOY_TOKEN", "variable_type": "env_var", "value": "@@"}',
    'set {\n  name  = "auth.rootPassword"\n  type  = "string"\n  value = "@@"\n}',
    '<add value="europe" key="Region" /><add value="@@" key="SmtpPassword" />',
    r"net use Z: \\nas\new @@ /user:CORP\nina",
    r'NET USE "\\files\My Share" /user:ann "@@" /persistent:no',
    "net user ann @@ /add",
    "env:[map[name:REGION value:europe] map[name:DB_PASSWORD value:@@]]",
    "yes @@ | passwd ann",
    "schtasks /Create /TN backup /RU ann /RP @@",
    r"PsExec.exe \\host -u ann -p @@ cmd",
    "xfreerdp /u:ann /p:@@ /v:host",
    "7z a -p@@ logs.7z logs",
    "lftp -u ann,@@ files.example.com",
    "security unlock-keychain -p @@ build.keychain",
    "ENV DB_PASSWORD @@",
    "requirepass @@",
    "aws configure set aws_secret_access_key @@",
    'dataSource.setPassword("@@");',
    "define('DB_PASSWORD', '@@');",
    "machine example.com\n  login ci\n  password @@",
    "port 6379\r\nmasterauth @@\r\nmaxmemory 1gb",
    '127.0.0.1:6379> CONFIG SET requirepass "@@"',
    "    fastcgi_param DB_PASSWORD @@;",
    "rootpw\t\t@@ # for now",
    "[env:DB_PASSWORD] @@",
    "2031-01-02T03:04:05.1Z [DEPLOY_TOKEN] @@\nnext",
    "    [password] => @@",
    'System.setProperty("javax.net.ssl.keyStorePassword", "@@");',
    "define( 'SMTP_PASS', '@@' );",
    "<property>\n  <value>@@</value>\n  <final>true</final>\n  <name>db.password</name>\n</property>",
    "<p><value>europe</value><name>region</name></p><p><value>@@</value><name>db.password</name></p>",
    "<name>region</name><value>europe</value><name>db.password</name><type>text</type><value>@@</value>",
    "<param-name>smtpPassword</param-name>\n<param-value>@@</param-value>",
    '<property name="password">\n  <value>@@</value>\n</property>',
    '<property value="@@"\n          name="password"/>\n<property value="europe" name="region"/>',
    "GET /login?name=ann&pass=@@&next=home HTTP/1.1",
    '{"user": "ann", "pass": "@@"}',
    "wpa_passphrase Office @@ > wpa.conf",
    "mosquitto_passwd -b passwords ann @@",
    "nmcli device wifi connect Office password @@ ifname wlan0",
    "mysqladmin -u root password @@",
    "redis-cli -h cache AUTH @@",
]
# The name or the place could also hold something else, so a plain word is left.
ODD_SECRET = [
    "Authorization: SSWS @@",
    '{"Authorization": "Api-Key @@"}',
    "Authorization: @@",
    "Password for 'https://ci@git.example.com': @@",
    "password of the user admin is @@",
    "The password was reset to @@",
    "Enter password:\n@@\nWelcome",
    "The admin password:\n\n```\n@@\n```",
    "failed to log in, bad password: @@",
    "Key         Value\n---         -----\npassword    @@",
    "+ echo @@\n+ docker login -u ci --password-stdin",
    "+ docker login -u ci --password-stdin\n+ echo @@",
    "A temporary password is generated for root@localhost: @@",
    "Use this password to finish the installation:\n\n@@\n",
    'changed the password from "@@" to "@@"',
    "token=@@",
    "NEXUS_CREDS=@@",
    "DB_PASSWORD_REPLICA=@@",
]
GENERATED_SECRET = [
    "MAPS_KEY=@@",
    "mvn sonar:sonar -Dsonar.login=@@ -B",
    "JWT_SIGNING=@@",
    "WEBHOOK_HMAC_PROD: @@",
    "TOTP_SEED=@@",
    "TOKEN_FOR_RELEASES=@@",
    "SECRET_SAUCE: @@",
    "tokens:\n  ci: @@\n  owner: platform-team",
    "| DB_PASSWORD | staging | @@ |",
    "invalid token: @@",
    "vault login @@",
    "echo -n ci:@@ | base64",
    "echo '@@' > ~/.vault_password",
    "log in with admin / @@",
]
INNOCENT = [
    "DB_PASSWORD missing\nrequirepass changed\npassword policy\nToken refresh",
    "[reset-password] Running\n[DB_PASSWORD] not found",
    'fields = ("password", "email")',
    'only("name", "password", "email")',
    'vault.getPassword("admin")',
    "<p><value>europe</value><name>region</name></p><p><name>db.password</name></p><p><value>asia</value></p>",
    "-Dsonar.login=admin last_login=2031-01-02T03:04:05Z",
    "tests=140 pass=137 fail=3",
    "wpa_passphrase is not installed",
    "Error setting password: NT_STATUS_ACCESS_DENIED",
    "reading password: EOF",
    "error: private key: x509.ErrUnsupportedAlgorithm",
    "- name: LOG_LEVEL\n  value: debug\n- name: DB_PASSWORD\n  valueFrom: {}\n- value: europe\n  name: REGION",
    "- valueFrom:\n    secretKeyRef:\n      key: password\n- value: debug\n  name: LOG_LEVEL",
    '{"name": "app", "value": "debug", "from": {"key": "password"}}',
    "CODE_SIGNING=disabled SIGNING_IDENTITY=5d1c0b7e9a3f4c62b8e0 encryption: aws:kms",
    "JWT: SignatureVerificationException",
    r"net use Z: \\files\share /user:ann fails with system error 1219",
    r"net use Z: \\files\share * /user:ann",
    "net user ann /domain",
    "7z x -p logs.7z",
    "Changing password: PAM_AUTHTOK_ERR",
    "updating password: HTTP 500",
    "private_key: PKCS8",
    '"registry-auth-token": "^5.0.1"',
    "secret=mysecret not found",
    "--- PASS: TestOkBodyJson (0.00s)",
    "Failed password for root from 192.0.2.1 port 22 ssh2",
    "could not read password: interrupted",
    "unable to prompt for password: inappropriate ioctl for device",
    "Cannot decrypt the password: java.security.InvalidKeyException: Illegal key size",
    "Failed to change password: ORA-28007",
    "Failed to set password: 0x800708C5",
    "Failed to reset password: InvalidParameterValue",
    "Failed to store password: SQLSTATE[23000]",
    "error checking password: KRB5KDC_ERR_PREAUTH_FAILED",
    "failed to hash password: crypto/bcrypt: hashedSecret too short",
    "failed to parse private_key: asn1: structure error",
    "unable to load private key: PEM_read_bio",
    "failed to load api_key: KeyError",
    "failed to decode password: base64",
    "error refreshing access_token: invalid_grant",
    "Error getting token: AADSTS700016",
    "could not fetch token: ECONNREFUSED",
    "failed to get credentials: NoCredentialProviders: no valid providers in chain",
    "fatal: could not read Password for 'https://ci@git.example.com': terminal prompts disabled",
    "[sudo] password for ci: Sorry, try again.",
    "Password: su: Authentication failure",
    "root@db's password: Permission denied, please try again.",
    "spec.password: Required value",
    "DB_PASSWORD: unbound variable",
    "password: required",
    '{"password": ["This field is required."]}',
    '{"password": "must not be blank"}',
    "Failed to read password:\n    java.io.IOException: Stream closed\n    at a.B.c(B.java:12)",
    "Enter password:\nERROR 1045 (28000): Access denied",
    "password:\n  valueFrom:\n    secretKeyRef:\n      name: db-credentials\n      key: password",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: admin",
    "password:\nusername: admin",
    "password:\n  type: string\n  description: The password of the user\n  minLength: 8",
    "secret:\n  secretName: default-token-x7k2p\n  defaultMode: 420",
    "imagePullSecrets:\n- name: builder-dockercfg-8f9zk",
    'secret="webhook-cert" namespace="team"',
    "syncing secret=ingress/router-certs-default",
    "existingSecret: postgres-credentials",
    "TLS_SECRET_NAME=wildcard2031",
    "PASSWORD_FILE=/run/secrets/db TOKEN_URL=https://example.com/token TOKEN_TTL=3600s",
    "password_encryption = scram-sha-256",
    "PasswordAuthentication no",
    "cache key: Linux-node-5d1c0b7e9a3f4c62b8e0",
    "CACHE_KEY=5d1c0b7e9a3f4c62b8e0",
    "Duplicate key: 5d1c0b7e9a3f4c62b8e0",
    "max_tokens=4096 auth=kerberos credentials=default",
    "Authorization: request denied for user",
    "Authorization: Bearer token missing",
    "Authorization: Bearer <token>",
    "| Field | Type | Null |\n|---|---|---|\n| password | varchar(255) | YES |",
    "| Option | Meaning |\n|---|---|\n| password | The password of the user |",
    "| Test | Result |\n|---|---|\n| test_reset_password | FAILED |",
    "NAME              TYPE     DATA   AGE\ndb-password       Opaque   1      12d",
    "NAME      SECRETS   AGE\nbuilder   2         12d",
    "apiVersion: v1\ndata:\n  mode: verbose\nkind: ConfigMap\n---\nkind: Secret",
    "kind: Secret\nmetadata:\n  name: app\n---\ndata:\n  mode: verbose",
    "      ~ password = (sensitive value) -> (known after apply)",
    'echo "$REGISTRY_PASSWORD" | docker login --password-stdin',
    "echo *** | docker login --password-stdin",
    "cat token.txt | gh auth login --with-token",
    "docker login -u ci registry.example.com && mkdir -p build",
    "mysql -u root -p inventory",
    "mysql -P 3306 --port 3306",
    "ipmitool -H 192.0.2.9 -p 6230 power status",
    "sshpass -e ssh -p 2222 host",
    "curl -u $USER:$TOKEN https://example.com",
    "http://ci:${PROXY_PASSWORD}@proxy:3128 http://ci:$PROXY_PASSWORD@proxy:3128",
    "12 passed, 0 failed; pass: 12; first pass: compile",
]


def placed(templates, secrets):
    return [(template, secret) for template in templates for secret in secrets]


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *placed(ANY_SECRET, GENERATED + CHOSEN + PLAIN),
        *placed(ODD_SECRET, GENERATED + CHOSEN),
        *placed(GENERATED_SECRET, GENERATED),
    ],
)
def test_the_secret_goes_and_nothing_else(template, secret):
    assert redact(template.replace("@@", secret)) == template.replace("@@", MARKER)


@pytest.mark.parametrize("template", [each for each in ANY_SECRET if "\n" in each])
def test_a_document_is_still_read_when_it_is_logged_inside_a_json_string(template):
    def logged(secret):
        return json.dumps({"level": "debug", "msg": template.replace("@@", secret)}, ensure_ascii=False)

    assert redact(logged(GENERATED[0])) == logged(MARKER)


@pytest.mark.parametrize(
    "template",
    [
        "passphrase: @@",
        "  password: @@  # rotated",
        "db.password = @@\n",
        "GPG_PASSPHRASE=@@",
        "| password | @@ |",
    ],
)
def test_a_secret_of_several_words_goes_whole(template):
    assert redact(template.replace("@@", "purple monkey dishwasher")) == template.replace("@@", MARKER)


@pytest.mark.parametrize("secret", ["not-my-dog", "badHorseBattery", "{noop}swordfish", "knot"])
def test_a_password_may_read_a_little_like_an_error_or_a_structure(secret):
    assert redact(f"password: {secret}") == f"password: {MARKER}"


def test_a_password_in_an_address_may_start_like_a_variable():
    assert redact("http://ci:$Vb7nRw2X@proxy:3128") == f"http://ci:{MARKER}@proxy:3128"


@pytest.mark.parametrize("text", INNOCENT)
def test_codes_exceptions_and_names_of_things_are_spared(text):
    assert redact(text) == text


DOCUMENTS = [each.replace("@@", GENERATED[0]) for each in ANY_SECRET + ODD_SECRET + INNOCENT]
SCRAPS = st.builds(lambda text, cut: text[cut:] + text[:cut], st.sampled_from(DOCUMENTS), st.integers(0, 40))
SIGNS = st.sampled_from(["\n", "\r\n", "\\n", "\\", " ", '"', "é", "│", "\ud800", MARKER])


@settings(max_examples=500)
@given(st.lists(SCRAPS | SIGNS, max_size=8).map("".join))
def test_broken_documents_keep_their_lines_and_a_second_pass_changes_nothing(text):
    cleaned = redact(text)
    assert (cleaned.count("\n"), cleaned.count("\r")) == (text.count("\n"), text.count("\r"))
    assert redact(cleaned) == cleaned
