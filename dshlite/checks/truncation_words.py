"""Words that show whether a text has reached its end. English ones are in lower case."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# No sentence, heading or list item ends in one of these.
NEVER_LAST = _words("the an and or nor but because although whereas unless whose your our their")
NEVER_LAST_CHINESE = _words("因为 由于 但是 而且 并且 以及 或者 虽然 不仅 例如 譬如")
LEADING_ABBREVIATIONS = _words("e.g. i.e. mr. mrs. vs.")

# These end a sentence now and then ("what it is for"), but hardly one that lacks its full stop.
RARELY_LAST = NEVER_LAST + _words(
    """a of to for with from by at as into onto upon than that which if when while whether where
    without within across against toward towards despite between among during via per including
    such like is are was were be been being has have had will would can could should might must
    shall my its every very also I i we they he she i'm i've i'll it's we're we've we'll you're
    you'll they're there's here's let's these + × $"""
)
RARELY_LAST_CHINESE = NEVER_LAST_CHINESE + _words(
    """的 是 在 和 与 或 及 而 但 且 并 把 被 将 从 对于 关于 位于 属于 至于 为 向 给 让 使 很 更
    最 也 都 就 还 又 这 那 其 该 此 每 第 由 以 如果 所以 因此 然后 然而 首先 其次 比如 包括
    通过 根据 按照 为了 出自 来自 一个 一种 一些 一位 一名 一部 一款 一项 这个 这些 这种 进行
    具有 需要 应该 可能 我们 他们 非常 并没有 并不 无法 已经 正在 叫做 是指 表示 认为 指出 提到
    成为 共有 导致 代表着 包含 采用 作为一 某 各 另 未 仅 虽 之 于 不 没 两 几 去 比 一起 以下
    下列 其中 同时 此外 另外 预计 大约 是否 能够 必须"""
)
# Whole words that merely end in one of the characters above.
ONLY_LOOK_UNFINISHED = _words(
    """好的 是的 对的 真的 目的 行的 会的 有的 可以的 不是 现在 存在 实在 自在 所在 不在 温和
    柔和 平和 总和 饱和 缓和 中和 随和 暖和 参与 普及 涉及 不及 合并 棉被 植被 麻将 大将 服从
    行为 作为 方向 正向 负向 倾向 意向 导向 走向 内向 外向 双向 单向 取向 供给 补给 转让 天使
    大使 变更 之最 成都 首都 京都 古都 成就 归还 退还 返还 偿还 彼此 如此 活该 自由 理由 路由
    缘由 可以 不可能 有可能 不需要 联系我们 关于我们 加入我们 关注我们 已通过 未通过 不通过
    审核通过 测试通过 验证通过 土耳其 过去 出去 回去 下去 进去 对比 占比 百分比 无比 同比 环比
    价比 在一起 及以下 岁以下"""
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
