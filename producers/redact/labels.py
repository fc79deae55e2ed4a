"""Numbers that only their label shows to be a person's, as in "phone: 555 0142"."""

from functools import cache, lru_cache

from thrice.producers.redact import columns
from thrice.producers.redact.values import Spans, compiled

# "_" stands for any one character between words, or none.
LABELS = {
    "phone": """phone telephone cellphone ph contact tel
        telefon telefono teléfono telefone téléphone mobile mobil
        cell fax whatsapp sms msisdn contact_number callback_number call_me call_us call_him
        call_her call_them call_back text_me reach_me my_number 电话 手机 電話 携帯 전화
        휴대폰 연락처""",
    "national_id": """ssn social_security social_insurance national_id national_insurance
        nino ni_number sin
        tin itin tax_id taxpayer tax_number passport drivers_licen driver_licen driver's_licen
        driving_licen id_card identity_number id_number personal_number personnummer nhs aadhaar
        aadhar pan_number pan_card
        cpf dni nie nif curp bsn pesel nric insee codice_fiscale steuer_id 身份证
        マイナンバー 주민등록번호""",
    "card": "card_number card_no credit_card debit_card cc_num cvv cvc",
    "iban": "iban",
}
_ALSO_NOT_PHONES = ("cell", "contact", "ph")
"""After one of these and a space, a short number with no groups is more often an id."""
_FILLERS = """number numbers num nummer nr no id code card is was at on to me of value e000 e s
    ce se new home work primary now 号码 号 番号 번호 是 为 は 는""".split()  # noqa: SIM905
"""What may stand between a label and its number."""
_FILLER = f"(?:{'|'.join(_FILLERS)}|for [a-z]{{1,20}}+)"
_BETWEEN = r"""\s"'\\:：=#.>*_(\[{|-"""
_LINK = rf"(?:[{_BETWEEN}]{{0,12}}+{_FILLER}){{0,4}}[,{_BETWEEN}]{{0,24}}?"
_NUMBERS = {
    "phone": r"(?:\+|%2b)?\(?0(?>(?:[ ?.()/-]{0,2}0){6,14})",
    "national_id": r"(?:[a-z]{1,6}[ -]?)?0(?>(?:[a-z]{0,6}0|[ .-]0){3,17})(?:-?[a-z]{1,2}| [a-d])?",
    "card": r"0(?>(?:[ -]?0){11,18})",
    "iban": r"[a-z]{2}00(?>(?: ?[a-z0]{4}){2,7})(?: ?0{1,3}|[a-z0]{1,3})?",
}
_SECURITY_CODE = r"0{3,4}"
_NOT_PERSONAL = r"0000-00-00|00\.00\.0000|00?/00?/0000|0{1,3}(?:\.0{1,3}){3}$|0+\.0+$"
_LIST = r"""["']?(?:, ?| (?:to|or|and|/) )["']?"""
# Written in groups, a telephone number may stand further from its label.
_LOOSE_PHONE = r"[a-z ()':,]{1,40}?(?<![a-z])(\(?0{3,5}\)?[ .-]0{3,4}[ .-]0{3,4})(?![a-z0])"


def words(kind: str) -> list[str]:
    return LABELS[kind].split()


def signs(label: str) -> list[str]:
    """A short label is part of many words, so its sign has what follows it."""
    spellings = {label.replace("_", gap) for gap in ("", "_", " ", "-")}
    if len(label) > 4 or not label.isascii():
        return sorted(spellings)
    return [label + end for end in (*" :_.-#>,|;*\r\n0", "no", "num")]


def labelled(kind: str, label: str, text: str, lower: str) -> Spans:
    for found in compiled(label.replace("_", "[ _-]?")).finditer(lower):
        if "0" not in lower[found.end() : found.end() + 60] or not _is_word(
            label, text, found.start()
        ):
            continue
        number = _SECURITY_CODE if label in ("cvv", "cvc") else _NUMBERS[kind]
        value = compiled(f"0?{_LINK}(?<![0+])(?!(?<=[a-z])[a-z])({number})(?![a-z0])").match(
            lower, found.end()
        )
        if not value and kind == "phone" and len(label) > 3:
            value = compiled(_LOOSE_PHONE).match(lower, found.end())
        if value and label in _ALSO_NOT_PHONES and compiled(" 0{1,9}").fullmatch(value[0]):
            continue
        while value and _is_personal(value[1], label):
            yield value.span(1)
            value = compiled(f"{_LIST}({number})(?![a-z0])").match(lower, value.end())
    if "\n" in lower or "\\n" in lower:
        for name, start, end in columns.cells(text, lower, [label], kind_of):
            if is_number(name, text[start:end]):
                yield start, end


def in_inserts(kind: str, text: str, lower: str) -> Spans:
    for name, start, end in columns.inserted(text, lower):
        if kind_of(name) == kind and is_number(name, text[start:end]):
            yield start, end


@lru_cache(maxsize=4096)
def kind_of(name: str) -> str:
    """The kind of personal data that a field or a column of this name holds, or ""."""
    found = compiled(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])").findall(name[-64:])
    parts = [part.lower() for part in found]
    while parts:
        for first in range(len(parts)):
            joined = "".join(parts[first:])
            if kind := _kinds().get(joined) or _kinds().get(joined.removesuffix("s")):
                return kind
        if parts.pop() not in _FILLERS:
            break
    return ""


@cache
def _kinds() -> dict[str, str]:
    """By a label's letters, alone and with the endings that are joined to it."""
    return {
        label.replace("_", "").replace("'", "") + ending: kind
        for kind in LABELS
        for label in words(kind)
        for ending in ("", "number", "num", "no", "nr", "nummer", "se", "ce", "号", "番号", "번호")
    }


def is_number(name: str, value: str) -> bool:
    """Whether a value under this name is the number that the name announces."""
    is_code = "cvv" in name.lower() or "cvc" in name.lower()
    number = _SECURITY_CODE if is_code else _NUMBERS[kind_of(name)]
    shape = compiled(r"\d").sub("0", value[:60].strip().lower())
    return bool(compiled(number).match(shape)) and _is_personal(shape, "cvv" if is_code else name)


def _is_word(label: str, text: str, at: int) -> bool:
    """Also as a part of `homeTel`. A longer label may be the end of any word."""
    last = text[at - 1 : at]
    is_start = not last.isalpha() or (last.islower() and text[at].isupper())
    return is_start or label == "phone" or not label.isascii() or text[at - 2 : at] == "\\n"


def _is_personal(shape: str, label: str) -> bool:
    return (len(shape) > 6 or label in ("cvv", "cvc")) and not compiled(_NOT_PERSONAL).match(shape)
