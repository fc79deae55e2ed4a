"""Secrets that a program is given: after one of its flags, or on its standard input."""

from thrice.producers.redact.randomness import is_like_password, is_random
from thrice.producers.redact.values import VALUE, Spans, compiled, is_value, unescaped, value_span

_WORD = r" +[^\s-]\S{0,200}+"
_FLAGS = r"(?: +-\S{1,40}+){0,6}"
_ORACLE = ("sqlplus", "expdp", "impdp")
# By program, what stands right before a secret.
FLAGS = {
    **dict.fromkeys(("mysql", "mariadb", "7z"), r" -p"),
    **dict.fromkeys((" login", "mosquitto_", "cypher-shell", "rabbitmqadmin"), " -p[ =]"),
    **dict.fromkeys(("sqlcmd", "bcp ", "zip ", "ipmitool", "mosquitto_pub"), r" -P ?"),
    **dict.fromkeys(("redis-cli", "valkey-cli"), r" (?:-a|--pass|(?i:auth)) "),
    **dict.fromkeys(("ldapsearch", "ldapadd", "ldapmodify", "ldapwhoami"), r" -w ?"),
    "curl": r" (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =]|(?=-b ))(?:-b (?=\S{1,80}=))?",
    "twine": r" -p[ =]?",
    "http ": r" (?:-a|--auth)[ =]",
    "smbclient": r" -U ?[^\s%]{1,80}%",
    "sonar": r" -Dsonar\.login=",
    "sshpass": r"(?<=sshpass) -p ?",
    "mongo": r" -p (?![\d:]+\s)",
    "openssl": r" (?:-k |-pass(?:in|out|word)? pass:)",
    "ssh-keygen": r" -[NP] ",
    "nuget ": r" (?:-k|-p|-ApiKey|setapikey) ",
    "htpasswd": rf"(?<=htpasswd) -\w{{0,5}}b\w{{0,5}}{_FLAGS}(?:{_WORD}){{1,2}} (?=\S++\s*+$)",
    "secret set": r" (?:-b|--body)[ =]",
    "create secret": r""" --from-literal[ =]["']?[\w.-]{1,80}=""",
    "secrets set": r" [\w.-]{1,80}=",
    "kv put": r" [\w.-]{1,80}=",
    "vault login": r"(?<=vault login) (?!-|\w+=)",
    "cargo login": r"(?<=cargo login) (?!-)",
    "add-authtoken": r"(?<=add-authtoken) ",
    "add_user": rf"(?<=add_user){_WORD} ",
    "ConvertTo-SecureString": r"(?<=SecureString)(?: -String)? (?!-)",
    **dict.fromkeys(_ORACLE, r" \w{1,40}/(?=\S{1,80}@)"),
}
_USER_FIRST = ("curl", "http ")
_COMMAND = (
    r"""(?>(?:"[^"\n]{0,400}"|'[^'\n]{0,400}'|[^\n|;&\\]|\\\r?\n|\\\\\\n|\\(?!n))*)(?:&[^\s&]++)?"""
)

_LETTER_FLAG = r""" -[ptk] ["']?([^\s"'\\]{7,400}+)"""

# What reads a secret from its standard input.
READERS = (
    *("-stdin", "--stdin", "--with-token", "sudo -S", "chpasswd", "--passphrase-fd", " login"),
    *("secret set", "secret put", "secret create", "secrets create", "secrets versions add"),
    *("env add", "kinit"),
)
_ECHO = rf"""(?:echo|printf)(?: -[neE]{{1,2}}| ['"]?%s(?:\\n)?['"]?)? {VALUE}"""
_PIPE = r"""\\?["']? ?\|(?!\|)\s{0,9}(?:\\\n)?([^\n|;&]{1,300})"""
_HERE = rf"""<<(?:< ?|-? ?['"]?\w{{1,20}}['"]?\r*+\n\s{{0,20}}){VALUE}"""


def in_flags(program: str, text: str, lower: str) -> Spans:
    """Short flags that mean a password only after a certain program, as in `mysql -pSECRET`."""
    if program not in text:
        return
    for command in compiled(program + _COMMAND).finditer(text):
        for flag in compiled(FLAGS[program] + VALUE).finditer(text, *command.span()):
            start, end = flag.span(flag.lastindex or 0)
            if program in _USER_FIRST and not flag[0].startswith(" -b "):
                user, colon, password = text[start:end].partition(":")
                if colon and not password and is_like_password(user):  # a key in the user's place
                    end -= 1
                else:
                    start += len(user + colon)
            elif program in _ORACLE:
                end = text.index("@", start)
            if is_value(text[start:end]):
                yield start, end


def after_letters(text: str, lower: str) -> Spans:
    """Of any program: a random value after `-p`, `-t` or `-k`, or a password after a user."""
    for flag in compiled(_LETTER_FLAG).finditer(text):
        value, before = flag[1], text[max(0, flag.start() - 80) : flag.start()]
        is_name = value.islower() or ":" in value or ("/" in value and not value.endswith("="))
        follows_user = flag[0][2] == "p" and compiled(r" -u \S+$").search(before)
        if is_like_password(value) if follows_user else is_random(value) and not is_name:
            yield flag.span(1)


def on_input(text: str, lower: str) -> Spans:
    """`echo SECRET | docker login --password-stdin` and `gh auth login --with-token <<< SECRET`."""
    if "|" in text and ("echo " in text or "printf " in text):
        for echo in compiled(_ECHO).finditer(text):
            start, end = echo.span(echo.lastindex or 0)
            if echo[3] and "|" in echo[3]:
                end = start + echo[3].index("|")
            pipe = compiled(_PIPE).match(text, end)
            if pipe and _reads_secret(pipe[1]) and _is_answer(text[start:end]):
                yield start, end
    if "<<" in text:
        for here in compiled(_HERE).finditer(unescaped(text)):
            line = text[max(0, here.start() - 300) : here.start()].rpartition("\n")[2]
            line += text[here.end() : here.end() + 300].partition("\n")[0].partition("|")[2]
            start, end = value_span(here)
            if _reads_secret(compiled("&&|;").split(line)[-1]) and _is_answer(text[start:end]):
                yield start, end


def _reads_secret(command: str) -> bool:
    return any(reader in command for reader in READERS) and (
        "-stdin" not in command or any(word in command for word in ("pass", "token", "key"))
    )


def _is_answer(value: str) -> bool:
    return len(value) > 2 and is_value(value)
