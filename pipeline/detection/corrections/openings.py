"""Patterns for the opening words of a message: filler, denial, acceptance and the like."""

import re

VERB = (
    r"(?:use|put|run|do|make|keep|move|call|write|add|remove|delete|change|go|try|leave|return|name"
    r"|rename|set|pass|import|read|edit|create|check|look|give|show|print|log|raise|throw|commit"
    r"|push|rebase|merge|install|store|save|send|ask|stick|prefer|switch|replace|update|test|fix"
    r"|open|reuse|answer|reply|respond|summari[sz]e|translate|follow|inline|extract|split|start"
    r"|take|get|drop)"
)


def _opening(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"^(?:{pattern})", re.IGNORECASE)


FILLER = _opening(
    r"(?:(?:ok(?:ay)?|alright|hey|hi|oh|ah|h+m+|u+h+|u+m+|ugh|huh|well|so|yeah|yes|sorry(?!,? i)"
    r"|thanks|thank you|great|good|nice|cool|dude|wtf|and|again)\b"
    r"(?:[\s,.!:…]*[,.!:…]\s*|\s+(?=but|no\b|so\b|i\b|you|don|why|that|can|now|wait))){1,4}"
)
EXASPERATION = _opening(r"(?:h+m+|ugh+|argh+|huh|wtf|again|really\?|seriously|come on)\W")
ASSENT = _opening(r"(?:yes|yeah|yep|sure|\d)\b")
HESITATION = _opening(r"(?:actually|but|wait|hold on|hang on|잠깐만?|근데)\b[\s,.!:…-]*")
DIRECTION = _opening(rf"(?:just |please |let'?s )?{VERB}\b")
DENIAL = _opening(
    r"(?:(?:no+|nope|nah|stop(?! \w)|아니(?:요|야|오|지)?|아뇨|아냐)"
    r"(?:\s*[,.!:;…–—-][\s,.!]*|\s*$"
    r"|\s+(?=(?:no|not|use|put|run|keep|remove|move|revert|just|please|wait|i|you|we|it|the)\b"
    r"|don|do not|that|let'?s|[가-힣]))){1,4}"
)
# After "no", or as a reason for refusing, these only accept, decline or postpone.
ACCEPTANCE = _opening(
    r"(?:(?:that|this|it|all|everything|we|i|you)(?:'s|'re|'m|s| is| are| am| looks?| sounds?)?"
    r"|looks?|sounds?) (?:all |totally |perfectly )?"
    r"(?:fine|good|great|ok(?:ay)?|alright|all|it|done|right|correct|perfect|enough|set"
    r"|everything)\b"
    r"|that(?:'ll| will| should) (?:be|do)\b|i(?:'ll| will) (?:do|handle|take)"
    r"|thanks|thank you|thx|ty\b|go (?:ahead|on|for it)|carry on|continue|proceed|keep going|lgtm"
    r"|not? (?:yet|now|really|right now|at the moment|problem|worries|need|rush|idea|thanks)"
    r"|i (?:haven'?t|didn'?t|don'?t|do not|have not|can'?t)(?! (?:want|like|ask|say|mean))"
    r"|nothing|leave it|괜찮|됐|감사|고마|계속|좋아"
)
# An agent's reply, admitting a fault.
CONCESSION = _opening(
    r".{0,40}?\b(?:you(?:'re| are) (?:\w+ )?(?:right|correct)|good (?:point|call|catch)"
    r"|fair (?:point|enough)|my (?:mistake|bad|apologies)|i apologi[sz]e|apologies"
    r"|sorry (?:about|for)|i misunderstood|i should(?:n't)? have|죄송|맞습니다)"
    r"|\W{0,3}(?:right|agreed|understood|fair|true|noted|ah|makes sense|correct|good instinct)\b"
)
