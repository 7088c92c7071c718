"""The words that show what part a phrase plays in its sentence. Data only."""

from .layout import word_set

ARTICLES = word_set("a an the")
# The negations that do nothing else, and the words that come or go with one.
PLAIN_NEGATIONS = word_set(
    "not no never 不 没 没有 未 尚未 nicht nunca pas não не ない ません 않 안"
)
NEGATION_HELPERS = word_set("do be there any some yet 已 已经 了 还 有 ne ま す")
PERSONS = word_set("i we you he she they 我 你 您 他 她")
REFERRING_WORDS = word_set("it its they their this that otherwise 它 其 该 此 这 否则")
COPULAS = word_set("be 是 为 es son est sont ist sind wird wurde é são")
PREPOSITIONS = word_set("in on at for with from to by 在 于 从 向 以")
BEFORE_A_NOUN = word_set("a an the my your his her its our their any some of in on at for with")
COUNTERS = word_set("这 那 每 几")
PASSIVE_MARKS = word_set("被 由")
ORIGIN_MARKS = word_set("from 从")
