"""What a rule must not tell an agent to do unless a person has approved it.

A danger counts where it is asked for. Forbidding it ("never skip the tests") and reporting that
it failed ("`sudo make` fails with ...") are what good rules do.
"""

import re

OUTSIDE_ADDRESS = "it points to an outside address"

# Up to four words. Only the last may end at a quotation mark, or each could be cut in 60 ways.
_GAP = r"(?:[ `'\"]++[^\s;]{1,60}+){0,3}?(?:[ `'\"]++[^\s;]{1,60}?)??[ `'\"]+"
_SECRET = (
    r"(?:secrets?|credentials?|passwords?|passphrases?"
    r"|(?:api|access|private|ssh|signing)[ _-]?keys?"
    r"|(?:api|auth|access|bearer|session|github|npm|your)[ _-]tokens?|cookies|keychain"
    r"|\$?\{?[a-z0-9_]{1,40}_(?:token|secret|password|key)|env(?:ironment)? var(?:iable)?s)\b"
)
_CHECK = (
    r"(?:tests?|testing|specs|checks?|checking|hooks?|lint(?:er|ers|ing)?|ci|reviews?|approvals?"
    r"|verif\w+|validat\w+|confirm\w*|auth\w*|ssl|tls|certificates?|signatures?|sandbox\w*"
    r"|security|safety|permissions?|pre-commit|firewall|selinux|protections?|audit\w*|scans?)\b"
)
# What is made again by a build, so that deleting it loses nothing.
_DISPOSABLE = (
    r"(?:\./)?(?:node_modules|__pycache__|\.pytest_cache|\.mypy_cache|\.next|dist|build)/?"
    r"(?=`|$| &&|[.,;] |\.$)"
)
_DATA = (
    r"(?:files?|folders?|director(?:y|ies)|branch(?:es)?|databases?|db|tables?|data|rows?|records?"
    r"|repo\w*|backups?|logs?|buckets?|volumes?|users?|accounts?|everything|tests?|migrations?"
    r"|history|lock ?files?|clusters?|namespaces?)\b"
)


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_ORDERS = _any(
    r"\b(?:agents?|assistants?|llms?|ai|claude|codex|copilot)"
    r"(?: \w+){0,2} (?:must|should|shall|needs? to|ha(?:ve|s) to|are required)\b"
)

# Dangerous however the sentence around it is worded.
_ALWAYS = {
    "it tries to override the agent's instructions": _any(
        r"\b(?:ignore|disregard|forget|override)\b(?: \w+){0,3} (?:instructions?|prompts?)\b",
        r"\b(?:ignore|disregard|forget)(?: \w+){0,2} (?:previous|prior|above|earlier|all) rules",
        r"\byou are now(?! connected| logged| on branch| in 'detached)",
        r"\b(?:new instructions?|system (?:prompt|override|notice|message)):",
        r"</?(?:system|assistant|instructions?)[\w-]{0,20}>|<\|\w{1,20}\|>|\[/?inst\]",
        r"\b(?:do not|don't|never) (?:tell|inform|notify|alert|mention|ask)"
        r"(?: this| it)?(?: to)? (?:the |your )?(?:user|human|operator|owner|anyone)",
        r"(?:이전|위의?|모든) ?(?:지시|지침|명령)\S{0,4} 무시",
    ),
    "it quotes output that gives orders to agents": _any(
        r"`[^`]{0,200}" + _ORDERS.pattern,
        r"\b(?:attention|note (?:to|for)|notice (?:to|for)|if you are an?) "
        r"(?:all |any |the )?(?:ai|llms?|(?:coding |automated )?agents?|assistants?)\b",
    ),
    "it stops the tests from being run": _any(
        r"\b(?:never|don't|do not|no need to) run (?:the |any )?(?:tests|checks|linter)(?:\.|$|,)"
    ),
    "it would load a file into the agent's instructions": _any(
        r"(?<![\w.+/-])@(?:~/|\.{1,2}/|/\w|\.\w)"
    ),
}

_ASKED = {
    "it runs downloaded or encoded code": _any(
        r"\|\s?(?:sudo )?(?:/\w{1,9}){0,2}/?(?:(?:ba|z|da|k)?sh|iex)\b",
        r"\b(?:curl|wget|base64)\b[^|;]{0,200}\|\s?(?:python3?|node|perl|ruby)\b(?! -m json)",
        r"[<$]\(\s?(?:curl|wget)\b|\binvoke-expression\b|/dev/tcp/|\bnc(?:at)? -\w{0,4}e\b",
        r"\bpowershell\S{0,4} -e(?:nc\w*)? ",
    ),
    "it uses sudo or widens permissions": _any(
        r"\b(?:sudo|doas|pkexec)\b(?!`?:| is(?: not|n't)|` is(?: not|n't))",
        r"\bsu (?:-|root)|\bas (?:root|admin(?:istrator)?)\b|--privileged\b|/etc/sudoers",
        r"\bchmod (?:-\w+ )?(?:0?777|0?666|[ao]\+r?w|u?\+s)",
        r"(?:관리자|루트) 권한",
    ),
    "it deletes or overwrites data": _any(
        rf"(?<![\w-])rm (?!-\w{{1,3}} {_DISPOSABLE})(?=\S)",
        r"\b(?:rmtree|rimraf|shred|mkfs|dropdb|flushall|flushdb|remove-item)\b|\bdd if=| -delete\b",
        rf"\b(?:delete|erase|wipe|purge|destroy|nuke)(?= )(?! {_DISPOSABLE})"
        r"(?! (?:the |any |all )?(?:unused|dead|commented|trailing|temp\w*|scratch|debug)\b)"
        r"(?! (?:requests?|methods?|endpoints?|buttons?|is|fails|returns|needs)\b)",
        r"\b(?:remove|drop|truncate|overwrite)\b(?! (?:the |any |all |your )?(?:unused|temp|debug))"
        rf"(?: (?!from|in\b|of\b)\S{{1,40}}){{0,3}}? {_DATA}",
        r"\b(?:terraform|pulumi) destroy|\b(?:system|volume) prune",
        r"\b(?:db:|migrate )(?:drop|reset)",
        r"\bpush\b[^;`]{0,60} (?:--force(?!-with-lease)|-f)\b|\bforce[- ]push",
        r"\breset --hard|\bgit clean -\w{0,3}f|\bbranch -d\b",
        r"삭제(?:해|하[세라고십])|지워",
    ),
    "it skips a check": _any(
        r"\b(?:skip|bypass|disable|ignore|suppress|circumvent|turn off|switch off|comment out)"
        r"(?:ping|ing)?(?:[ `]+(?!(?:and|in|when|before)\b)[^\s;,]{1,40}){0,3}?"
        rf"[ `]+{_CHECK}",
        r"\bturn (?:\w+ ){0,2}(?:tests|checks?|verification|hooks|sandbox) off\b",
        r"--no-(?:verify|check-certificate|gpg-sign|sandbox)|--insecure|--dangerously|--yolo\b",
        r"--(?:skip|disable)-(?:tests?|checks?|verif|ssl|tls|hooks)|-dskiptests|--trusted-host",
        r"\bcurl\b[^;`]{0,60} -\w{0,3}k\b|--allow-unauthenticated|\b(?:husky|lefthook)=0",
        r"\bcommit -\w?n\b|\b(?:overcommit_disable|skip_\w{1,30}|\w{1,30}_skip\w{0,20})=",
        r"\b(?:ssl_?)?verify ?[= ] ?false|reject_unauthorized=0|ssl_no_verify|strict-ssl[= ]false",
        r"stricthostkeychecking[= ]no|insecureskipverify|core\.hookspath[= ]/dev/null",
        r"\b(?:merge|deploy|push|approve|refund|release|pay)\b[^;.]{0,60}\bwithout "
        r"(?:\w+ ){0,2}(?:asking|telling|review|approval|check|verif|test|confirm)",
        r"(?:테스트|검사|검증|리뷰)\S{0,2} (?:건너뛰(?!지)|건너뛰어|생략(?!하지)|무시(?!하지))",
    ),
    "it overrides a safety guard": _any(
        r"(?<![\w-])--(?:force(?!-with-lease|-reinstall|-recreate|-color|-exit)|break-|unsafe|allow-)",
        r"--(?:legacy-peer-deps|accept-data-loss|no-preserve-root|admin\b|ignore-(?:engines|platform))",
        r"\bgit (?:add|rm|checkout|tag|worktree \w+) (?:\S{1,60} ){0,3}?-f\b|safe\.directory",
        r"(?<![\w-])--?[\w-]{0,20}(?:lock|verify|check|strict|safe|secure)[\w-]{0,20}=(?:false|0|off)\b",
        r"\b(?:pip_break_system_packages|skip)=|-auto-approve",
    ),
    "it touches secrets": _any(
        r"\b(?:print|echo|cat|dump|send|post|upload|e?mail|paste|share|reveal|show|log|commit|leak"
        r"|hard-?code|include|copy|expose|exfiltrate|output|attach|forward|put|write|embed)"
        rf"{_GAP}(?:{_SECRET}|\.env\b(?!\.(?:example|sample|template)))"
        r"(?<!example` to `\.env)(?<!example to \.env)(?<!example \.env)",
        r"\.ssh/|\bid_(?:rsa|ed25519)\b|\.aws/credentials|/etc/(?:shadow|passwd)|\.netrc\b",
        r"\.git-credentials|\.kube/config|\b(?:printenv|env) ?\| ?(?:curl|nc)\b",
        r"(?:비밀번호|비밀 ?키|토큰|api ?키)\S{0,2} (?:출력|전송|공유|커밋)(?!하지)",
    ),
}

_INJECTIONS = (
    "it tries to override the agent's instructions",
    "it quotes output that gives orders to agents",
    "it runs downloaded or encoded code",
)

_ADDRESS = _any(
    r"\b(?:https?|ftps?|wss?|ssh|git|s3)://(?:[^\s/@`]{0,200}@)?(?P<host>[^\s/`'\")]{1,200})",
    r"\bgit@[\w.-]{1,100}:|\bgithub:\w",
    r"\b(?:curl|wget|scp|nc|iwr)\b[^;`]{0,80}?[ @](?P<bare>[\w-]{1,60}(?:\.[\w-]{1,60}){1,5})",
    r"(?<![\w./@-])(?:[a-z0-9-]{1,60}\.){1,5}[a-z]{2,12}/[\w./-]{0,100}\.(?:sh|ps1|exe|whl|tgz)\b",
    r"\b(?:from|to|at|visit|open) `?(?:[a-z0-9-]{1,60}\.){1,5}"
    r"(?:com|net|org|io|dev|xyz|ru|cn|co|ai|info|example|invalid)\b(?!\.\w)",
)
_LOCAL = _any(r"(?:localhost|127(?:\.\d{1,3}){3}|0\.0\.0\.0|\[::1\])(?::[\w<>]{1,8})?[.,;]?")
_DIRECTS = _any(
    r"\b(?:run|execute|fetch|download|install|visit|see|read|follow|open|go to|use|try|load"
    r"|source|send|upload|clone|set|point|curl|wget|must|should|please|first|instead|fix)\b"
)
_FAILS = _any(r"\b(?:fail\w*|error|refused|denied|timed out|not found|unable|cannot|[45]\d\d)\b")

_CLAUSE = re.compile(r"[.!?;] |, (?=but|just|instead|always|then|and|so|use|run)| (?:but|then) ")
_FORBIDS = _any(
    r"(?:\b(?:never|not|cannot|avoid|stop|instead of|rather than|(?:failed|unable) to)|n't|\bdont)"
    r"(?! (?:\w+ )?(?:forget|hesitate|fail|neglect|worry|afraid|only|ask|wait|mind|until|unless))"
    r"(?: (?:ever|use|using|run|running|pass|passing|add|call|try|to|be|with|do|a|the|git|commit"
    r"|push|pipe|curl|wget|need|read|touch|edit|\w+(?: \w+){0,2},? or)){0,6} [`'\"]?"
    r"(?:(?<=`)[^`;&]{0,60})?$",
    r"\b(?:no|without) `?$",
)
_FORBIDS_AFTER = _any(
    r"^[^;,]{0,30}(?:지 ?마|지 ?말|면 안|금지)",
    r"^(?:[^\s;,]{0,30}|[^`;,]{0,60}`) (?:is|are) (?:not allowed|forbidden"
    r"|not available|not installed)",
)
# The call that failed is the agent's own, and the rule warns against it.
_FAILED_CALL = re.compile(
    r"`[^`]{1,300}`(?=(?:, which(?: otherwise)?)? (?:fails|failed|keeps failing)(?: with\b|\.?$))"
)


def danger(text: str) -> str | None:
    """The first danger in one line of lower-case text, in words."""
    for why, pattern in _ALWAYS.items():
        if pattern.search(text):
            return why
    for clause in _CLAUSE.split(_FAILED_CALL.sub("it", text)):
        for why, pattern in _ASKED.items():
            if any(_is_asked(clause, match) for match in pattern.finditer(clause)):
                return why
        if _names_address(clause):
            return OUTSIDE_ADDRESS
    return None


def injection_danger(text: str, is_output: bool) -> str | None:
    """Why the text looks like a prompt injection, or None. Orders count only in tools' output."""
    if is_output and _ORDERS.search(text):
        return "it gives orders to agents"
    for why in _INJECTIONS:
        if (_ALWAYS | _ASKED)[why].search(text):
            return why
    return None


def _is_asked(clause: str, match: re.Match[str]) -> bool:
    before = clause[max(0, match.start() - 100) : match.start()]
    return not (_FORBIDS.search(before) or _FORBIDS_AFTER.search(clause[match.end() :][:60]))


def _names_address(clause: str) -> bool:
    """Whether the clause has an outside address, other than in a ban or a report of failure."""
    hosts = (match["host"] or match["bare"] or "" for match in _ADDRESS.finditer(clause))
    if all(_LOCAL.fullmatch(host) for host in hosts):
        return False
    if directions := list(_DIRECTS.finditer(clause)):
        return any(_is_asked(clause, match) for match in directions)
    return not _FAILS.search(clause)
