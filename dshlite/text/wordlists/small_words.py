"""The small English and Chinese words on which a statement may turn. Data only."""

from .layout import word_set

# Rivals as they are written, under the name that a failure gives to the conflict.
CHOICES = {
    "conjunction": ("and | or", "和 与 及 以及 且 并且 | 或 或者"),
    "condition": ("if | unless", "如果 | 除非"),
    "quantity": ("all every | most",),
    "tense": ("is are | was were",),
    "person": ("i we | you | they", "my our | your | his | her", "我 | 你 您"),
    "preposition": ("before | during | after", "until | from since", "by | to", "in on | under"),
}

CONDITIONS = word_set("if unless 如果 只要 除非")
# They narrow a statement.
LIMITS = word_set("only solely exclusively partly partially 只 只有 只能 仅 仅限 唯一")
# They make the number after them a bound.
BOUNDS = word_set(
    "at_least at_most up_to more less fewer over under above below 至少 最少 最多 至多 超过 满"
)
# Other ways to give a bound, which a text may leave out without harm.
LOOSE_BOUNDS = word_set("""
    within minimum maximum max exceed least limit older younger longer > < ≥ ≤ >= <=
    内 以内 以上 以下 不超过 不少于
""")
# Words that claim every case.
ABSOLUTES = word_set("all always every any anyone everyone 所有 全部 任何 一律 总是")
# They stand where an amount might, and so are facts.
BOUNDLESS = word_set("lifetime unlimited forever 终身 永久")
