"""Where on its command line each program takes a secret."""

# These are each program's options that take a secret without being named after one. Other options, such as
# `--password`, are found by their names. A sign after an option divides the user from the secret: "-u:"
# stands for `-u user:secret`.
_OPTIONS = {
    "login": "-p",
    "sshpass": "-p",
    "mysql mysqldump mysqlimport mariadb mariadb-dump": "-p",
    "mysqladmin": "-p password",
    "nmcli": "password wifi-sec.psk",
    "mongo mongosh mongodump mongorestore mongoexport cqlsh racadm rhc beeline": "-p",
    "ipmitool sqlcmd bcp osql mosquitto_pub mosquitto_sub unzip zip": "-P",
    "7z 7za rar unrar create-keychain unlock-keychain": "-p",
    "lftp": "-u,",
    "redis-cli valkey-cli": "-a AUTH auth",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ipa-client-install": "-w",
    "ldappasswd slappasswd": "-w -s -a",
    "ssh-keygen": "-N -P",
    "openssl": "-k -pass: -passin: -passout: -password:",
    "curl": "-u: --user: -U: --proxy-user:",
    "etcdctl": "--user:",
    "skopeo podman buildah": "--creds: --src-creds: --dest-creds:",
    "smbclient rpcclient": "-U% --user%",
    "snmpwalk snmpbulkwalk snmpget snmpgetnext snmpset snmptable snmptrap": "-c -A -X",
    "net-snmp-create-v3-user": "-A -X",
    "secret": "--from-literal= --body -b",
}
OPTIONS_BY_PROGRAM = {
    program.encode(): {
        option.rstrip(":%=,").encode(): option.encode()[len(option.rstrip(":%=,")) :]
        for option in options.split()
    }
    for programs, options in _OPTIONS.items()
    for program in programs.split()
}
# Commands whose last argument is the secret, and how many arguments they have apart from options.
POSITIONS = {
    **dict.fromkeys([b"htpasswd", b"mosquitto_passwd"], 3),
    **dict.fromkeys([b"add_user", b"change_password", b"authenticate_user", b"wpa_passphrase"], 2),
    **dict.fromkeys([b"mc", b"mcli"], 6),
}
# Only these commands of MinIO's client take a secret: `mc alias set NAME URL KEY SECRET` and its like.
MINIO_COMMANDS = {(b"alias", b"set"): 6, (b"config", b"host", b"add"): 7, (b"admin", b"user", b"add"): 6}
MINIO_OPTIONS_WITH_VALUES = (b"--api", b"--path", b"--lookup", b"--config-dir", b"-C")
