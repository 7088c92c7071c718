"""The shapes of sensitive data, and the words that stand next to it, as patterns."""

# Issuer prefixes with their lengths: Visa, Mastercard, Amex, Diners, JCB, Mir, Discover, UnionPay.
CARD_ISSUERS = (
    r"4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3(?:0[0-5]|[689]\d)\d{11}"
    r"|35\d{14}|(?:1800|2131)\d{11}|6\d{15,18}"
)

IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO",
        16: "BE",
        18: "DK FI FO GL NL",
        19: "MK SI",
        20: "AT BA EE KZ LT LU XK",
        21: "CH HR LI LV",
        22: "BG BH CR DE GB GE IE ME RS VA",
        23: "AE GI IL IQ",
        24: "AD CZ ES MD PK RO SA SE SK TN VG",
        25: "PT",
        26: "IS TR",
        27: "FR GR IT MC MR SM",
        28: "AL AZ BY CY DO GT HU LB PL SV",
        29: "BR EG PS QA UA",
        30: "JO KW MU",
        31: "MT SC",
    }.items()
    for country in countries.split()
}

# Numbers that are phone numbers by their shape alone.
_PHONE_SHAPES = (
    r"(?:\+|00(?=\d{1,3}[ -]))[1-9]\d{0,2}(?:[ .-]{0,2}\(\d{1,4}\))?(?:[ .-]?\d){6,12}",  # abroad
    r"(?:86[ -]?)?1[3-9]\d(?:[ -]?\d{4}){2}",  # Chinese mobile
    r"(?:\(0\d{1,4}\) ?|0[1-9]\d{1,2}[ -])\d{3,4}[ -]?\d{4}",  # landline with an area code
    r"(?:1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]?|[1-9]\d\d-\d{3}-|[2-9]\d\d\.\d{3}\.)\d{4}",  # US, 400
    r"[2-9]\d\d [2-9]\d\d (?!\d000)\d{4}(?! \d)",  # the same with spaces
    r"1-8\d\d-[A-Z\d]{3}-?[A-Z]{4}",  # spelt with letters
    r"0[1-9](?:[ .]\d\d){4}|0[1-9]\d{2,3} \d{3} ?\d{3}",  # French, British, Australian
)
PHONE_SHAPES = "|".join(_PHONE_SHAPES)

# The last of these before a number says what the number is.
PHONE_CUES = (
    r"\b(?:(?:tele|cell)?phones?|tel|mobile|cell|fax|call(?:s|ed|ing)?|dial|ring|text|sms"
    r"|messages?|whatsapp|hotline|helpline|landline|desk|contact|reach(?:ed)?|answering"
    r"|(?:my|his|her) number)\b"
    r"|电话|電話|手机|手機|座机|固话|传真|热线|致电|拨打|联系|来电"
)
PHONE_LABELS = r"(?i)[ (-]{1,2}(?:office|fax|mobile|cell|home)\b"  # these follow it
CARD_CUES = r"\b(?:cards?|cc|visa|mastercard|maestro|amex|credit|debit)\b|卡"
SSN_CUES = r"\b(?:ssn|social security)\b|社会安全|社保"
ID_CUES = SSN_CUES + r"|\b(?<!order )id\b"
PASSPORT = r"(?:[Pp]assport|护照)(?i:[\W_]|number|no|is|[号码为是]){0,16}([A-Z]{0,2}\d{7,9})(?!\d)"
OTHER_CUES = (
    r"\b(?:orders?|invoice|tracking|shipment|parcel|ticket|case|ref|reference|confirmation|booking"
    r"|transaction|serial|sku|isbn|issn|imei|doi|part|model|version|build|timestamp|epoch|id|code"
    r"|policy|claim|total|price|amount|population|zip|volume|sales|count|revenue)\b"
    r"|订单|訂單|单号|编号|流水|序列号|工单|运单|货号|型号|版本|时间戳|金额|价格|验证码|邮编"
)
UNITS = (
    r" ?(?:%|元|万|亿|人|次|个|件|米|美元|(?:usd|eur|dollars|euros|times|users|people|bytes"
    r"|ms|km|px|units|items|points|calls|messages|phones|characters|words|tokens)\b)"
)

# Keys and tokens that name their issuer.
KEY_SHAPES = (
    r"sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}",  # OpenAI and its like, Stripe
    r"(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w-]{20,}",  # AWS, Google
    r"LTAI[A-Za-z0-9]{12,}|AKID[A-Za-z0-9]{28,}",  # Alibaba Cloud, Tencent Cloud
    r"gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}",  # GitHub, GitLab
    r"(?:hf|gsk|npm)_[A-Za-z0-9]{30,}|(?:xai|pypi)-[\w-]{40,}",  # Hugging Face, Groq, registries
    r"xox[abeprs]-[\w-]{10,}|SG\.[\w-]{16,}\.[\w-]{16,}",  # Slack, SendGrid
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",  # JSON Web Token
)
PASSWORD_NAMES = r"password|passwd|passphrase|pwd|密码|密碼|口令"
KEY_NAMES = r"api[ _-]?key|(?:access|secret|private|account)[ _-]?key|secret|token|密钥|秘钥|令牌"
# What documentation writes where a secret would stand.
PLACEHOLDERS = r"your|xxxx|\*\*\*|\.\.\.|placeholder|redacted|changeme|_here|-here|^[$<{\[%]"
