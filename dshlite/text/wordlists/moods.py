"""The English and Chinese words that give a verb its modality or tense. Data only."""

MOODS = {
    "allowed": "can could allow permit 可以 可 能 能够 允许",
    "required": "must need have_to need_to require_to 必须 须 需要 需 务必",
    "advised": "should ought 应该 应当",
    "forbidden": "不得 不能 不可 不可以 禁止 严禁",
    "optional": "无需 无须 不必 不用",
    "possible": "may might 可能 也许",
    "future": "will shall going 将 会 将会 即将",
    "ongoing": "being 正在",
    "done": "has have had was were 已 已经",
}

# What a word, or else its mood, comes to beside a negation.
NEGATED = {
    "must": "forbidden",
    "may": "forbidden",
    "allowed": "forbidden",
    "required": "optional",
}

# The moods that rule each other out. With no helper, "shipped" is past and "ships" is present.
CLASHES = {
    ("allowed", "required"): "modality",
    ("advised", "allowed"): "modality",
    ("advised", "possible"): "modality",
    ("possible", "required"): "modality",
    ("forbidden", "optional"): "modality",
    ("possible", "future"): "modality",
    ("done", "possible"): "modality",
    ("done", "allowed"): "modality",
    ("done", "required"): "modality",
    ("done", "future"): "tense",
    ("done", "ongoing"): "tense",
    ("past", "future"): "tense",
    ("past", "ongoing"): "tense",
    ("past", "present"): "tense",
    ("done", "present"): "tense",
}
