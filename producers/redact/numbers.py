"""Numbers that are a person's by their form and check digits, whatever stands around them."""

from functools import cache

from thrice.producers.redact.values import Spans, compiled

_ALONE = r"(?:(?<![A-Za-z0-9])(?<!\d[.-])|(?<=\\[nt]))"
_END = r"(?![A-Za-z0-9]|[.-]\d)"
_GAP = "[ \xa0.-]"
_CARD = (
    rf"(?:\d{{13,19}}+{_END}|\d{{4}}(?P<gap>{_GAP})"
    r"(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5})(?![A-Za-z0-9]|-\d))"
)
_ISSUED = (
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5[0-8]|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}"
    r"|6\d{15}(?:\d{3})?"
)
_IBAN = r"[A-Za-z]{2}\d\d(?>(?:[ \xa0-]?[A-Za-z0-9]){11,30})"
_IBAN_LENGTHS = (
    "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DK18 DO28 "
    "EE20 EG29 ES24 FI18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HR21 HU28 IE22 IL23 IQ23 IS26 "
    "IT27 JO30 KW30 KZ20 LB28 LC32 LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22 MK19 MR27 MT31 MU30 "
    "NL18 NO15 PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 SA24 SC31 SE24 SI19 SK24 SM27 ST25 SV28 "
    "TL23 TN24 TR26 UA29 VA22 VG24 XK20"
)
IBAN_SIGNS = [f"{entry[:2]}00" for entry in _IBAN_LENGTHS.split()]
_BIRTH = r"(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])"
# Each under a sign that it has, in which "0" is any digit.
NATIONAL_IDS = {
    "000-00-0000": r"(?!000|666)\d{3}-(?!00)\d\d-(?!0000)\d{4}",  # United States
    "000.000.000-00": r"\d{3}\.\d{3}\.\d{3}-\d\d",  # Brazil
    "000000-0000000": rf"\d\d{_BIRTH}-[1-8]\d{{6}}",  # South Korea
    "000.0000.0000.00": r"756\.\d{4}\.\d{4}\.\d\d",  # Switzerland
    " 00 00 00 ": r"[A-Z]{2} \d\d \d\d \d\d [A-D]",  # United Kingdom
    **{f"000000{end}": r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z]\d{6}[A-D]" for end in "abcd"},
    "0" * 17: rf"(?P<china>[1-8]\d{{5}}(?:19|20)\d\d{_BIRTH}\d{{3}}[\dXx])",
}
# With a country's code, or as only telephone numbers are written.
PHONES = {
    "+0": r"(?<![^\s\"'(=:,>\[])(?<!\n)\+[1-9](?>(?:[ .()-]{0,2}\d){9,14})(?<!00000)",
    "(000) 000-0000": r"\(\d{3}\) \d{3}-\d{4}",
}


def cards(text: str, lower: str) -> Spans:
    for at in _starts(lower, r"0000(?<!00000)(?:0{9}|[ ?.-]0000)"):
        found = compiled(_ALONE + _CARD).match(text, at)
        if found and is_card("".join(filter(str.isdigit, found[0]))):
            yield found.span()


def is_card(digits: str) -> bool:
    """Whether a network issues such numbers, and the last digit is their Luhn check digit."""
    if not compiled(_ISSUED).fullmatch(digits):
        return False
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def ibans(text: str, lower: str) -> Spans:
    for at in _starts(lower, r"00(?<=[a-z]{2}00)(?<![a-mo-z0]{5})(?=[a-z0 ?-]{11})"):
        length = _iban_lengths().get(lower[at - 2 : at])
        if not length or not (found := compiled(_ALONE + _IBAN).match(text, at - 2)):
            continue
        places = [found.start() + nth for nth, each in enumerate(found[0]) if each.isalnum()]
        if len(places) < length or lower[(end := places[length - 1] + 1) : end + 1].isalnum():
            continue
        turned = (*places[4:length], *places[:4])
        if int("".join(str(int(text[place], 36)) for place in turned)) % 97 == 1:
            yield found.start(), end


def national_ids(sign: str, text: str, lower: str) -> Spans:
    form = compiled(f"{_ALONE}(?:{NATIONAL_IDS[sign]}){_END}")
    for at in _starts(lower, sign.replace(".", r"\.") + "0*+"):
        found = form.search(text, max(0, at - 2), at + 22)
        if found and _checks_out(found.lastgroup, found[0]):
            yield found.span()


def phones(sign: str, text: str, lower: str) -> Spans:
    for at in _starts(lower, r"\+0(?=[0 .()-]{9})" if sign == "+0" else r"\(000\) "):
        if found := compiled(PHONES[sign] + _END).match(text, at):
            yield found.span()


def _checks_out(country: str | None, number: str) -> bool:
    if country == "china":
        total = sum(int(digit) << (17 - nth) for nth, digit in enumerate(number[:17]))
        return "10X98765432"[total % 11] == number[17].upper()
    return True


def _starts(lower: str, shape: str) -> list[int]:
    """`lower` has "0" for each digit, so the search is for plain text, which is quick."""
    return [found.start() for found in compiled(shape).finditer(lower)]


@cache
def _iban_lengths() -> dict[str, int]:
    return {entry[:2].lower(): int(entry[2:]) for entry in _IBAN_LENGTHS.split()}
