"""Made-up secrets as particular programs print them, and the errors of such programs."""

import pytest

from kb.redaction.redact import MARKER, redact

SECRETS = [
    ("spring.datasource.hikari.password=@@", "marmalade"),
    (
        'DEBUG org.apache.http.wire - http-outgoing-0 >> "X-JFrog-Art-Api: @@[\\r][\\n]"',
        "Zq81mVt0Lp4xRw7cNd2K",
    ),
    ("> PRIVATE-TOKEN: @@", "x9Tz-Kq2mB7vRw4Lp0aY"),
    ("> X-Auth-Key: @@\n> X-Auth-Email: ops@example.com", "7c1e0b9d44a2f6e3b85d90c7a1f2e4d6b3a58"),
    (
        'sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username="svc" password="@@";',
        "pelican",
    ),
    ("Server=tcp:db.example.net,1433;Uid=app;Pwd={@@};Encrypt=yes", "t;ger88"),
    (
        "Endpoint=sb://bus.example.net/;SharedAccessKeyName=Root;SharedAccessKey=@@",
        "p0Lk9Qw2+Zx7Vb4Nm1Rt8Yu5Io3Ea6Sd0Fg2Hj4K=",
    ),
    ("ALTER ROLE reporting WITH password '@@' VALID UNTIL 'infinity';", "lanternfish"),
    ("CHANGE MASTER TO MASTER_HOST='db1', MASTER_USER='repl', MASTER_PASSWORD='@@';", "replica"),
    ("SET PASSWORD FOR 'app'@'%' = '@@';", "nightjar"),
    ("INSERT INTO users (name, password, role) VALUES ('ann', '@@', 'admin');", "Tulip2029!"),
    ('db.createUser({user: "app", pwd: "@@", roles: ["readWrite"]})', "cormorant"),
    ('db.auth("admin", "@@")', "Heron4471"),
    ("username netops privilege 15 secret 0 @@", "Cisc0Lab99"),
    (" neighbor 192.0.2.1 password @@", "peerword"),
    ("    stats auth admin:@@", "haproxyrules"),
    ("    user ops insecure-password @@", "walnut"),
    ("    authentication {\n        auth_type PASS\n        auth_pass @@\n    }", "vrrpword"),
    ('network={\n  ssid="Office"\n  psk="@@"\n}', "correct horse staple"),
    ("[Peer]\nPresharedKey = @@\nAllowedIPs = 10.0.0.2/32", "Fp1yQ0mZ7xVt4Lk9Rw2Nc8Bd5Hs3Ga6Ue0Jo7Ti4Xq8="),
    ('192.0.2.1 192.0.2.2 : PSK "@@"', "tunnelword"),
    ("[smtp.example.com]:587 relay@example.com:@@", "Mailer7731"),
    ("//files/share /mnt/s cifs username=ann,password=@@,vers=3.0 0 0", "juniper"),
    ("//npm.example.com/:_authToken=@@", "5f0c2b1e-7a44-4d19-9c3b-e81a60d2f7b5"),
    ("_auth=@@", "Y2k6c3dvcmRmaXNoOTk="),
    (
        "kubeadm join 10.0.0.1:6443 --token @@ --discovery-token-ca-cert-hash sha256:ab12",
        "k3x9ab.7fq2m1zt8wv4c6yd",
    ),
    (
        "kubeadm join 10.0.0.1:6443 --control-plane --certificate-key @@",
        "9d1f0c7be4a2536d8f90b1c2e3d4a5f60718293a4b5c6d7e8f9012a3b4c5d6e7",
    ),
    ("helm upgrade app ./chart --set image.tag=1.2,postgresql.auth.password=@@,replicas=2", "sandpiper"),
    ("terraform apply -var 'db_password=@@' -auto-approve", "kestrel"),
    ("ok: [db1] => (item={'name': 'app', 'password': '@@', 'priv': '*.*:ALL'})", "bramble"),
    ('Environment="VAULT_ROLE_SECRET_ID=@@"', "0b7d2e91-5c3a-4f68-a1d0-93e7c5b2f846"),
    ("    Environment:\n      POSTGRES_PASSWORD:  @@\n      PGDATA:             /data", "thistle"),
    (
        "#8 [build 3/5] RUN --mount=type=cache pip install -i https://ci:@@@pypi.example.com/simple x",
        "pl%40inw0rd",
    ),
    ("##teamcity[setParameter name='env.SIGNING_PASSWORD' value='@@']", "gannet"),
    ("::add-mask::@@", "Wq7Lm2Zx9Rt4Vb1N"),
    ("$env:SQL_PASSWORD = '@@'", "oriole"),
    ("cmdkey /add:files01 /user:ann /pass:@@", "Winter2030"),
    ('msiexec /i agent.msi /qn SERVICE_PASSWORD="@@"', "plover"),
    (
        "<AdministratorPassword>\n  <Value>@@</Value>\n  <PlainText>true</PlainText>\n</AdministratorPassword>",
        "Avocet31",
    ),
    ('<Connector port="8443" keystoreFile="k.jks" keystorePass="@@"/>', "changeme"),
    ('config.Database{Host:"db", Port:5432, User:"app", Password:"@@"}', "linnet"),
    ("Settings(debug=False, secret_key='@@', hosts=['a'])", "django-insecure-4k!x0(z2"),
    ('#<Config:0x00007f @host="db", @password="@@">', "redwing"),
    ('  ["password"]=>\n  string(7) "@@"', "bittern"),
    ("#0 /app/Db.php(31): PDO->__construct('mysql:host=db;d...', 'app', '@@')", "Dunlin42"),
    ('conn = DriverManager.getConnection("jdbc:postgresql://db/app", "app", "@@");', "Shrike77"),
    ('smtp.login("alerts@example.com", "@@")', "Curlew2028"),
    ("send: 'AUTH PLAIN @@\\r\\n'", "AGFubgBzd29yZGZpc2g5OQ=="),
    ("---> USER ann\n331 Please specify the password.\n---> PASS @@", "Godwit19"),
    ('1712.44 [0 10.0.0.5:50122] "AUTH" "default" "@@"', "Osprey555"),
    ('Content-Disposition: form-data; name="password"\r\n\r\n@@\r\n--boundary', "Merlin2031"),
    ("grant_type=client_credentials&client_id=web&client_secret=@@&scope=read", "woodlark"),
    ("SENTRY_DSN=https://@@@o1.ingest.example.io/42", "3f9a1c0e7b2d4856a9c1e0f7d2b4a683"),
    ("rootpw --plaintext @@", "installme"),
    ("d-i passwd/root-password password @@", "preseeded"),
    ('expect "Password:"\nsend "@@\\r"', "Wagtail63"),
    ('INFO Login to the console with user: "kubeadmin", and password: "@@"', "Xk3pQ-7mZtB-a9RwL-2VcNd"),
    ("gitlab_rails['smtp_password'] = \"@@\"", "nuthatch"),
]
ERRORS = [
    'FATAL:  password authentication failed for user "reporting"',
    "psql: error: fe_sendauth: no password supplied",
    "redis.exceptions.AuthenticationError: AUTH <password> called without any password configured",
    "ERR AUTH failed: WRONGPASS invalid username-password pair",
    "java.io.IOException: keystore password was incorrect",
    'Error: secret "db-creds" is forbidden: User "ci" cannot get resource "secrets"',
    'MountVolume.SetUp failed for volume "kube-api-access-7xk2p" : failed to fetch token: serviceaccounts "app" not found',
    "Error: couldn't find key DB_PASSWORD in Secret team/app",
    "KeyError: 'DB_PASSWORD'",
    "django.core.exceptions.ImproperlyConfigured: The SECRET_KEY setting must not be empty.",
    "Error: Input required and not supplied: token",
    "./deploy.sh: line 12: API_TOKEN: parameter null or not set",
    "error: GITHUB_TOKEN: environment variable not found",
    "jwt.exceptions.ExpiredSignatureError: Signature has expired",
    'level=error msg="token refresh" token_error=deadline_exceeded',
    "An error occurred (ExpiredToken) when calling the GetObject operation",
    "SyntaxError: Unexpected token u in JSON at position 0",
    "parse error: unexpected token=RBRACE expected=IDENT",
    "sudo: a password is required",
    "passwd: Authentication token manipulation error",
    "BAD PASSWORD: The password fails the dictionary check",
    "BAD PASSWORD: it is WAY too short",
    "pam_unix(sshd:auth): authentication failure; logname= uid=0 user=root",
    "pam_sss(passwd:chauthtok): Password change failed for user ann: 20 (Authentication token manipulation error)",
    'Load key "/root/.ssh/id_rsa": incorrect passphrase supplied to decrypt private key',
    "gpg: signing failed: Inappropriate ioctl for device",
    "x509: failed to parse private key: tls: failed to find any PEM data",
    'Error: Missing required argument: The argument "master_password" is required',
    "Error: creating RDS DB Instance: InvalidParameterValue: MasterUserPassword is not a valid password",
    'ValidationError(Deployment.spec.env[0]): unknown field "secretKey" in io.k8s.api.core.v1.EnvVar',
    "password\n  Field required [type=missing, input_value={}, input_type=dict]",
    "TypeError: connect() got an unexpected keyword argument 'password'",
    "AttributeError: 'NoneType' object has no attribute 'api_key'",
    'ERROR: column "password" of relation "users" does not exist',
    "[ERROR] PasswordResetTest.testExpiredToken:88 expected:<401> but was:<200>",
    "FAILED tests/test_auth.py::test_bad_password - AssertionError",
    "test_change_password (accounts.tests.Views) ... FAIL",
    "ok  \texample.com/app/internal/token\t0.412s",
    "src/auth.c:41:9: error: 'password' undeclared (first use in this function)",
    "error[E0425]: cannot find value `api_key` in this scope",
    "Could not resolve placeholder 'db.password' in value \"${db.password}\"",
    "npm ERR! code E401\nnpm ERR! Incorrect or missing password.",
    "remote: HTTP Basic: Access denied. The provided password or token is incorrect",
    'WWW-Authenticate: Bearer error="invalid_token", error_description="The access token expired"',
    "vault: error reading secret: Code: 403. Errors: permission denied",
    "smtplib.SMTPAuthenticationError: (535, b'5.7.8 Username and Password not accepted')",
    "530 Please login with USER and PASS.",
    "Warning  FailedToRetrieveImagePullSecret  kubelet  Unable to retrieve some image pull secrets (regcred)",
    'TASK [db : Set root password] ****\nfatal: [db1]: FAILED! => {"changed": false}',
    "client_secret: Field cannot be blank; access_token: Timeout",
    "TestBlockToken fails\n    JsonWebToken jwt;",
    "### run-pass tests\ntest [run-pass] run-pass/issue2378c.rs ... ok",
    'passwordInput("password", "Password:")',
    "setAcl /node digest:user:pass:crdwa",
    "<name>web.auth.kerberos.principal</name>\n<value>HTTP/_HOST@EXAMPLE.COM</value>",
]


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_the_secret_goes_and_nothing_else(template, secret):
    assert redact(template.replace("@@", secret, 1)) == template.replace("@@", MARKER, 1)


@pytest.mark.parametrize("text", ERRORS)
def test_an_error_keeps_every_word(text):
    assert redact(text) == text


def test_a_long_log_gives_the_same_result_wherever_its_blocks_are_cut():
    parts = [template.replace("@@", secret, 1) + "\n\n" + "waiting\n" * 40 for template, secret in SECRETS]
    for shift in range(0, 400, 57):
        lead = "." * shift + "\n"
        assert redact(lead + "".join(parts)) == lead + "".join(map(redact, parts))
