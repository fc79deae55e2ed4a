"""The ways in which people object, each with its weight as evidence.

Patterns read one lower-cased sentence, from which greetings and fillers have been stripped.
"""

import re
from typing import NamedTuple

ENOUGH = 4
"""The weight of cues and circumstances at which a message is a correction."""


class Cue(NamedTuple):
    name: str
    leading: int
    """Its weight in the first sentence, where people react to what was just done."""
    later: int
    """Its weight further on, where they more often add terms to a new request."""
    pattern: re.Pattern[str]


def _cue(name: str, leading: int, later: int, *patterns: str) -> Cue:
    return Cue(name, leading, later, re.compile("|".join(patterns)))


_START = r"(?:^|[,;:] |\b(?:but|so|please|pls) |[-–—] )(?:please |pls |just |and )?"
_THAT = r"(?:that|this|it|these|those|they)(?:'s|'re|s| is| are| was| were| looks| seems)"
_DONT = r"(?:don'?t|do not)"
VERBS = (
    r"(?:use|put|run|do|make|keep|move|call|write|add|remove|delete|change|go|try|leave|return|name"
    r"|rename|set|pass|import|read|edit|create|check|look|give|show|print|log|raise|throw|commit"
    r"|push"
    r"|rebase|merge|install|store|save|send|ask|stick|prefer|switch|replace|update|test|fix|open"
    r"|reuse"
    r"|answer|reply|respond|summari[sz]e|translate|follow|inline|extract|split|start|take|get|drop)"
)
_REQUEST = (
    rf"(?:{_START}|\b(?:can|could|would|should) (?:you|we) |\byou (?:should|must) )"
    rf"(?:just |please )?{VERBS}\b"
)
_VERY = r"(?:(?:still|just|all|completely|totally|really|actually|also|way|a bit|kinda|so) )*"

CUES = (
    _cue(
        "misunderstood", 4, 4,
        r"\b(?:not|n'?t) (?:\w+ )?what (?:i|we)(?:'m| am| was|'d)? "
        r"(?:ask|mean|want|said|say|request|need|had in mind|look|after)",
        r"\byou(?:'ve| have|'re| are)? (?:\w+ )?(?:mis(?:underst|read|interpret)|got me wrong)",
        r"\b(?:i|we) (?:didn'?t|did not|never|wasn'?t|was not) (?:ask|say|tell|request)",
        r"\bi (?:only |just )?(?:asked|was asking|wanted|meant)\b.{0,120}(?:\bnot\b|\bbut you"
        r"|, you)",
        r"\bi (?:only|just) (?:asked|wanted)\b|^i (?:meant|was (?:asking|talking|referring))\b",
        r"\bwhat i (?:meant|asked for) (?:was|is)\b|\bnot (?:the|my) (?:question|task|point)\b",
        r"(?:요청|부탁|원|말|의도)(?:한|하는|했던) ?(?:게|건|것[이은]?|거)\s?(?:\S+ ){0,3}?아니",
        r"내 ?말은|제 ?말은|잘못 (?:이해|알아)|오해|그 ?(?:뜻|말)이 아니|달라고 했(?:는데|지)",
    ),
    _cue(
        "verdict", 4, 3,
        rf"\b{_THAT} {_VERY}(?:wrong|incorrect|backwards|a mistake|not (?:quite )?"
        r"(?:right|correct|it|true|how|the (?:right|way|one|correct)|ok|okay|acceptable|good))\b",
        r"\b(?:that|this|it) isn'?t (?:right|correct|how|true|the (?:right|way|one))\b",
        r"^(?:wrong|incorrect|not (?:quite|like th|there|that|this|exactly|as an?\b))",
        r"(?<!gave )(?<!sent )(?<!told )\b(?:you|that's|this is)\b.{0,40}\bthe wrong\b",
        r"틀렸|틀려|틀린|잘못(?:됐|되었|했|된|이)|[그이](?:게|건|거) 아니|그렇게 하면 안",
    ),
    _cue(
        "fault", 3, 2,
        r"(?<!what)(?<!something)(?<!anything) (?:is|are|was) (?:still )?"
        r"(?:wrong|incorrect|not (?:correct|right|what|how))\b",
        r"^(?:that|this|it|these|those) (?:should not|shouldn'?t|must not|wasn'?t supposed)\b",
        r"\b(?:like|as) i (?:asked|requested|wanted)\b|\bnot supposed to\b",
    ),
    _cue(
        "reminder", 4, 4,
        r"\bi(?:'ve| have)? (?:already |just )?(?:told you|said\b|asked you)",
        r"\b(?:as|like) i (?:said|mentioned)\b|\bhow many times\b.{0,12}\b(?:i|to)\b",
        r"\bfor the (?:second|third|last|\w+th) time\b|\bdidn'?t i (?:say|tell|ask)",
        r"했잖|말했(?:는데|지)|몇 ?번을",
    ),
    _cue(
        "blame", 3, 3,
        rf"\byou(?:'ve| have)? {_VERY}(?:forgot|missed|broke|ignored|skipped|overwrote|messed"
        r"|left out|hallucinat|invented|keep \w+ing|ma[dk]e (?:\w+ )?up)",
        rf"\byou {_VERY}(?:didn'?t|did not|haven'?t|have not|never|shouldn'?t|should not"
        r"|should(?:'ve| have)|must not|mustn'?t|can'?t just|(?:were|are)(?: not|n'?t)? supposed"
        rf"|{_DONT} need to)\b",
        r"\byou(?:'re| are) (?:still|not|over\w+|supposed)\b|\bwho (?:told|asked) you",
        r"\bwhy(?: the \w+| on earth)?(?: did| are| would| do| have|'d| didn'?t| aren'?t) "
        r"(?:you|u)\b"
        r"(?! (?:think|say|recommend|suggest))",
        r"\byou \w+ed\b.{0,60}\b(?:again|instead|without|but)\b",
        r"왜 .{0,40}(?:했어|했나|했니|한 ?거|바꿨|지웠|썼)|빠뜨렸|빼먹었|깜빡했",
    ),
    _cue(
        "prohibition", 3, 2,
        rf"{_START}{_DONT} (?!worry|know|think|mind|care|understand|see|have|forget|hesitate"
        r"|remember|get|recall|stop|seem|work)\w",
        r"^(?:stop|quit) (?:\w+ing\b|that|it\b|with)|^no (?:more|need (?:to|for)) \w|^avoid \w",
        r"\b(?:let'?s|let us|(?:can|could) (?:you|we)(?: please)?|rather (?:you|we)) "
        r"(?:not|avoid|stop \w+ing|didn'?t)\b",
        r"\bwe (?:shouldn'?t|should not|mustn'?t|must not|can'?t just)\b",
        r"^(?:leave|keep) .{1,50}\b(?:alone|as (?:it )?(?:is|was)|untouched|unchanged)\b",
        r"(?<!걱정하)(?<!걱정 하)(?<!잊)(?<!신경 쓰)지 ?(?:마|말)|면 안 ?[돼되됩]|금지",
    ),
    _cue(
        "standing", 3, 3,
        rf"{_START}(?:(?:you|we) (?:should |must )?)?(?:always|never)(?! mind)"
        r" (?!\w+(?:ed|[^su]s)\b|been|seen|saw|had|got|did|was|thought|knew|heard|the\b|an?\b)\w",
        r"\b(?:from now on|going forward|in (?:the )?future,|next time|from here on)",
        r"^(?:remember|for future reference|as a rule)\b(?! when| the| how| what)",
        r"앞으로|다음부터|항상 .{0,60}(?:[해써줘]|세요|하자)|절대|다시는",
    ),
    _cue(
        "convention", 3, 2,
        rf"^we (?:only |{_DONT} )?(?:use|prefer|put|keep|write|name|allow|commit|do that)\b",
        r"\b(?:this|our) (?:repo\w*|project|codebase|team) (?:only )?(?:uses|doesn'?t use|prefers)",
        r"\bin (?:this|our) (?:repo\w*|project|codebase|team),? (?:we|use)\b",
        r"\b(?:our|the) (?:convention|house style|policy) is\b|우리(?:는| 팀| 프로젝트).{0,40}"
        r"(?:써|사용)",
    ),
    _cue(
        "contrast", 3, 2,
        rf"{_REQUEST}.{{0,150}}\b(?:instead|rather than)\b|^instead\b",
        r"[^\s,], not (?!sure|yet|just|only|bad|really|that i|a (?:big|problem)|urgent|much)\S",
        r"^(?:use|it'?s|its|should be|put|run) \S+(?: \S+){0,3} (?:and )?not (?!sure|yet)\S",
        r"^not \S.{0,60}\b(?:but|use)\b|말고|대신|아니라",
    ),
    _cue(
        "alternative", 3, 1,
        rf"^(?!.*{_REQUEST})(?:.*\b(?:i|we|let'?s|should|maybe|about)\b).*\b"
        r"(?:instead|rather than)\b",
        r"\b(?:other|another|better|simpler|cleaner) way\b",
    ),
    _cue(
        "suggestion", 3, 1,
        r"\b(?:can|could) we (?:use|reuse|move|rename|keep|inline|simplify)\b",
        r"\b(?:how|what) about (?:just |using )|\b(?:we|you) (?:can|could) just\b",
    ),
    _cue(
        "undoing", 3, 2,
        rf"(?:{_START}|\b(?:you|we|let'?s) )(?:revert|undo|roll back)\b"
        r"(?! (?:the )?(?:commit|pr)\b)",
        r"\b(?:put|change|switch|move|bring|add|set) (?:\S+ ){1,3}back\b|\bgo back to\b",
        r"되돌려|원래대로|롤백해",
    ),
    _cue(
        "doubt", 3, 2,
        r"\b(?:wouldn'?t|would|isn'?t) (?:it|that|this|\S+) (?:not )?(?:be |make )?(?:\w+ )?"
        r"(?:better|simpler|easier|cleaner|safer|more sense)\b",
        r"\b(?:shouldn'?t|can'?t|couldn'?t) (?:we|you)\b|^shouldn'?t\b|\bwhy not\b(?! both|\W*$)",
        r"\b(?:can|could|should) (?:we|you) (?:\w+ )?just\b|\bdo we (?:really|even|actually) need",
        r"\bway to (?:not|avoid)\b|\breally (?:necessary|needed)\b",
    ),
    _cue(
        "dislike", 3, 2,
        rf"\b(?:i|we) (?:really )?{_DONT} (?:really )?(?:like|want|love)\b",
        r"\b(?:i|we)(?:'d| would)? (?:much |really )?(?:prefer|rather)\b|\bnot a (?:big )?fan\b",
        rf"(?:^|\b{_THAT} ){_VERY}(?:too \w+|overkill|over-?\w+ed|unnecessary|hacky|a hack|ugly)",
        r"너무 (?:길|복잡|장황|많)|별로|필요 ?없",
    ),
    _cue(
        "critique", 2, 1,
        r"\btoo (?:long|verbose|complex|complicated|much|many|slow|broad|generic|vague|noisy)\b",
        r"\b(?:overkill|unnecessary|redundant|confusing|misleading|not needed|pointless)\b",
        rf"\bi {_DONT} think (?:we|you|that|this|it)\b|^(?:i'?m )?not (?:sure|convinced|sold)\b",
        rf"\bwe {_DONT} (?:need|have)\b|\bare you sure\b|\bmakes? no sense|\bdoesn'?t "
        r"(?:belong|make sense)",
        r"\bshould (?:not |only |really )?(?:be|go|live|use|stay|have been)\b|\bshouldn'?t\b"
        r"|\bbelongs? (?:in|to|under)",
        r", the \w+ (?:is|was) (?:right|fine|correct)\b|\bi (?:just )?checked\b",
        r"^(?:almost|close|nearly)\b|\bthere(?:'s| is) (?:no|already)\b|\balready "
        r"(?:have|exists?)\b",
        rf"^{_THAT} not\b|\b(?:the|a) wrong\b|\bdon'?t forget\b|\bwhy (?:is|are) "
        r"(?:there|this|we)\b",
    ),
    _cue(
        "reshaping", 1, 1,
        r"^(?:(?:can|could) (?:we|you) |let'?s |please )?(?:just|only|move|rename|remove|drop|keep"
        r"|simplify)\b",
        r"\b(?:easier to (?:read|understand|follow)|simpler|cleaner|shorter|more "
        r"(?:readable|concise))\b",
        r"\bfirst\b\W*$|\bbefore (?:you|committing|pushing)\b",
    ),
    _cue(
        "own slip", -4, -4,
        r"\bmy (?:bad|mistake|fault)\b|\bi was (?:wrong|mistaken)|\bi "
        r"(?:forgot|misspoke|misread)\b",
        r"\bchanged my mind\b|\bnever ?mind\b|\bnvm\b|\bon second thoughts?\b|\byou"
        r"(?:'re| are| were) right",
        r"\bsorry,? i (?:meant|should)|(?:내|제) (?:실수|잘못)|[내제]가 (?:잘못|틀렸|깜빡)",
    ),
    _cue(
        "new request", -1, 0,
        r"^(?:now|next|then|also|another|one more)\b",
        r"^(?:(?:can|could) you |please |let'?s )?"
        r"(?:add|create|implement|build|write|fix|investigate|explain|review|check|find|show)\b",
        r"^(?:what|how|where|which|when|if|is it|does|should (?:i|we))\b",
    ),
)  # fmt: skip

FILLER = re.compile(
    r"^(?:(?:ok(?:ay)?|alright|hey|hi|oh|ah|h+m+|u+h+|u+m+|ugh|huh|well|so|yeah|yes|sorry(?!,? i)"
    r"|thanks|thank you|great|good|nice|cool|dude|wtf|and|again)\b(?:[\s,.!:…]*[,.!:…]\s*|\s+"
    r"(?=but|no\b|so\b|i\b|you|don|why|that|can|now|wait))){1,4}",
    re.IGNORECASE,
)
SIGH = re.compile(r"(?:h+m+|ugh+|argh+|huh|wtf|again|really\?|seriously|come on)\W", re.I)
HESITATION = re.compile(r"^(?:actually|but|wait|hold on|hang on|잠깐만?|근데)\b[\s,.!:…-]*", re.I)
DENIAL = re.compile(
    r"^(?:(?:no+|nope|nah|stop(?! \w)|아니(?:요|야|오|지)?|아뇨|아냐)"
    r"(?:\s*[,.!:;…–—-][\s,.!]*|\s*$|\s+(?=no\b|use\b|don|do not|i\b|you\b|we\b|that|it\b|it's"
    r"|the\b"
    r"|just\b|not\b|put\b|please\b|keep\b|let'?s|wait\b|run\b|[가-힣]))){1,4}",
    re.IGNORECASE,
)
# After "no", or as a reason for refusing, these only accept, decline or postpone.
CONTENT = re.compile(
    r"^(?:(?:(?:that|this|it|all|everything|we|i|you)(?:'s|'re|'m|s| is| are| am| looks?| sounds?)?"
    r"|looks?|sounds?) (?:all |totally |perfectly )?(?:fine|good|great|ok(?:ay)?|alright|all|it"
    r"|done|right"
    r"|correct|perfect|enough|set|everything)\b|that(?:'ll| will| should) (?:be|do)\b"
    r"|(?:thanks|thank you|thx|ty|go (?:ahead|on|for it)|carry on|continue|proceed|keep going|lgtm"
    r"|not? (?:yet|now|really|right now|at the moment|problem|worries|need|rush|idea|thanks)"
    r"|nothing|leave it|i (?:haven'?t|didn'?t|don'?t|do not|have not|can'?t)"
    r"(?! (?:want|like|ask|say|mean))"
    r"|i(?:'ll| will) (?:do|handle|take)|괜찮|됐|감사|고마|계속|좋아))",
    re.IGNORECASE,
)
CONCESSION = re.compile(
    r"^.{0,40}?\b(?:you(?:'re| are) (?:\w+ )?(?:right|correct)|good (?:point|call|catch)|fair "
    r"(?:point|enough)"
    r"|my (?:mistake|bad|apologies)|i apologi[sz]e|apologies|sorry (?:about|for)|i misunderstood"
    r"|i should(?:n't)? have|죄송|맞습니다)",
    re.IGNORECASE,
)
