"""Words that show whether a text has reached its end. English ones are in lower case."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# No sentence, heading or list item ends in one of these.
NEVER_LAST = _words("the an and or nor but because although whereas unless whose your our their")
NEVER_LAST_CHINESE = _words("因为 由于 但是 而且 并且 以及 或者 虽然 不仅 例如 譬如")

# These end a sentence now and then ("what it is for"), but hardly one that lacks its full stop.
RARELY_LAST = NEVER_LAST + _words(
    """a of to for with from by at as into onto upon than that which if when while whether where
    without within across against toward towards despite between among during via per including
    such like is are was were be been being has have had will would can could should might must
    shall my its every very also I i we they he she i'm i've i'll it's we're we've we'll you're
    you'll they're there's here's let's these + × $"""
)
RARELY_LAST_CHINESE = NEVER_LAST_CHINESE + _words(
    """的 是 在 和 与 或 而 但 且 把 被 将 很 也 又 这 那 每 第 某 各 另 未 仅 虽 之 于 不 没 两
    几 如果 所以 因此 然后 然而 首先 其次 比如 包括 根据 按照 为了 出自 来自 一个 一种 一些 一位
    一名 一部 一款 一项 这个 这些 这种 进行 具有 应该 他们 非常 并没有 无法 已经 叫做 是指 表示
    认为 指出 提到 成为 称为 共有 导致 代表着 包含 采用 作为一 下列 其中 同时 此外 另外 预计 大约
    是否 能够 必须 最 更"""
)
# Whole words that merely end in one of the characters above.
ONLY_LOOK_UNFINISHED = _words(
    """好的 是的 对的 真的 目的 行的 会的 有的 可以的 不是 现在 存在 实在 自在 所在 不在 温和 柔和
    平和 总和 饱和 缓和 中和 随和 暖和 参与 棉被 植被 麻将 大将 之最 变更"""
)

# Common words of German, French, Spanish and Portuguese, in which "an" or "or" may come last.
NOT_ENGLISH = _words("der das dem ist ich sie wir und nicht les est une je vous pas que una não")
# The endings of a polite Japanese or Korean sentence, which is whole without its stop.
POLITE_ENDINGS = _words(
    "です ます ません ました でした ください 니다 세요 어요 아요 해요 에요 예요"
)

SALUTATIONS = ("Dear ", "Hi ", "Hello ", "Subject:", "尊敬的", "亲爱的", "敬爱的", "各位", "主题：")
# What follows one of these is a signature, which takes no full stop.
SIGN_OFFS = _words(
    """regards sincerely best cheers thanks thank warmly faithfully respectfully yours wishes
    gratitude love cordially truly care soon appreciation saludo saludos atentamente cordialmente
    abrazo gracias atenciosamente cumprimentos abraço abraços obrigado obrigada cordialement
    salutations amicalement sincèrement merci vous bientôt gruß grüße grüßen grüsse grüssen dank
    hochachtungsvoll уважением пожеланиями спасибо искренне доброго 敬具 草々 以上 감사합니다"""
)
SIGN_OFFS_CHINESE = _words(
    "此致 敬礼 敬上 谨上 谨启 谢谢 感谢 再次感谢 衷心 祝 顺颂 特此 敬请 期待 爱你的 你的朋友"
)
# A Chinese notice is signed by a body, and a Korean letter with 드림, even without a sign-off.
SIGNERS = _words(
    """公司 团队 中心 委员会 办公室 部 局 处 办 组 客服 物业 学校 医院 银行 代表 敬上 谨上 日期
    드림 올림"""
)

# A last line of the form "name: value" that is complete without a full stop.
FIELDS = _words(
    """answer result label category sentiment verdict score rating confidence status priority total
    source sources reference references tags keywords date time location price phone tel email
    address contact grade intent decision action output title author
    答案 答案为 答案是 结果 结论 标签 类别 分类 情感 情绪 评分 得分 置信度 状态 优先级 合计 总计
    来源 参考 关键词 关键字 日期 时间 地点 地址 价格 金额 电话 热线 邮箱 单号 编号 联系人 意图
    标题 作者 横批"""
)

# How an answer begins that is bare code, without a fence.
CODE_OPENERS = _words(
    """def class import from function const async func package SELECT INSERT UPDATE DELETE CREATE
    WITH #include $ git pip npm curl docker kubectl sudo"""
)

# In an answer of one line without a stop: words that end a chat reply or a title, and words that
# open a clause of prose, which would have one.
CLOSING_CHINESE = _words(
    """了 吧 呢 吗 哦 啦 呀 哈 谢谢 理解 支持 谅解 稍候 稍等 等待 查收 重试 再试 处理 客服 联系 送达
    到账 发货 完成 成功 失败 即可 满意 不错 研究 分析 报告 指南 方案 通知 总结 问题 退货 退款 换货
    投诉 咨询 愉快 快乐 光临 您"""
)
CLAUSE_OPENERS = _words("in on to for as if when after based according")
CLAUSE_OPENERS_CHINESE = _words("因为 由于 如果 虽然 根据 作为 但 所以 而 即 在一 在这 分别")
