"""What English and Chinese words weigh, and which deny. Data only, laid out as in `synonyms`."""

# These carry grammar, not subject matter.
FUNCTION_WORDS = """
a an the this that these those there here it its itself be do have will would shall should can could
may might must i me my we us our you your he him his she her they them their himself herself
themselves yourself of in on at by for with from to into onto as about than then so if and or but
however although while because also too very just quite really please some any such being etc via
per currently already still yet now s unfortunately sorry hello hi dear kindly
的 地 得 了 着 过 是 在 有 和 与 及 或 也 都 就 还
又 而 但 且 被 把 将 给 对 从 向 于 以 为 之 其 所
这 那 个 些 我 你 您 他 她 它 们 吗 呢 吧 啊 呀 嘛
哦 啦 哈 么 请 很 已 会 能 可 要 该 正 名 位 只 子 儿
请问 一下 一些 已经 十分 非常 但是 不过 因为 所以 如果 目前 进行 您好 你好
抱歉 谢谢 到底 大家 可以 麻烦 感谢 各位 究竟 比较 应该
呗 哇 嗯 喔 虽然 然后 否则 不然 务必 以及 并 并且 而且 关于 通常 其实 确实
真的 这样 这里 那里 自己 其中 另 某 此 则 即
一直 一定 一般 可能 也许 似乎 实际上 基本上 当 由 让 使 因 至 据
el la los las un una le les des du de der das ein eine und et y en es ist que il di da
и в на с по что это は が を に の で と も へ す ま し た て る い 은 는 이 가 을 를 의 에 다
"""

# These say something, but turn up in texts on any subject.
COMMON_WORDS = """
what which who whom whose when where why how get make take go come give use say see need want like
thing way something person all each every both other another more most much many only same
up down out off over under through across around along near between before after during within until
again new well
什么 怎么 哪 几 样 人 上 下 中 里 内 到 来 去 出 用 做 说 想 认为
问题 情况 事情 边 旁 间 身 头 匹 座 支 项 起 场 员 一起 其他 所有 任何 许多 很多
好 大 小 多 最 更 时
后 前 面 种 条 件 张 次 家 者 法 方 成 发 行 现 求 知道
需要 办法 现在 东西 时候 告诉 问 帮 叫 群 辆 块 片 份 本 款 部
"""

# Full words, but everyday ones: two texts that share them have less in common than it seems.
# The last line of characters spells foreign names, several to a name.
EVERYDAY_WORDS = """
man woman child time day year work look play put try call find keep let know think tell ask show
good big small long high old young first last next part place point case group number kind lot bit
world state country problem question answer start seem mean actually probably usually often
"""
EVERYDAY_CHARACTERS = """
国年生自作道然事经如同看定天分主理心开实日意力长机民第公工情明性知全关点业外两高重物手应文体相见
利产等新己制果加月话合回特代信表化老世度门任常先通教原东声提立比解真论义走各入口认平系气题活打女
变总何电数安少报才结反受目太量再感建务接必计管期市直资命指许统区保形社便空决治展科司五基书听却界
达放强像难权思象完设式色路记品住告类程交规万取觉术领共确传观清今切识候带导运步改收根干造言持组每
亲极服快办议往士证近转令准布始存远台单具字击流备连调商算质集需价花整际级示显况消称似值专怎男
斯尔克拉尼亚卡罗巴阿德伊姆普塔兰纳莱维洛萨迪奥诺瓦娜曼蒂夫
"""

# A negation reaches no further than one of these.
CLAUSE_OPENERS = (
    "and but however although while whereas because if unless so 但 但是 不过 而 并且 如果"
)
# These join the items of a list, and one negation covers them all.
CONJUNCTIONS = ("or", "nor", "或", "和", "与", "及", "、")

NEGATIONS = """
not no never none neither nor without nothing nobody nowhere non no_longer no_one hardly
不 没 未 无 非 勿 别 没有 尚未 并非 不再 无需 无须 不必 毫无 避免 切忌 否认
nicht kein keine keinen nie niemals ohne pas jamais sans aucun nunca sin não nem senza niet geen
не нет ни никогда без δεν όχι değil không tidak bukan لا ليس لم لن לא אין नहीं
ない ません なかっ 않 안 못 없 불가
"""

# An answer speaks of its sources, and to its reader, with these; no context need hold them.
FRAMING_WORDS = """
passage context document source article text excerpt information provide mention according base
state suggest indicate describe note explain specify specific detail summary summarize overall
answer question follow step include additionally addition furthermore moreover therefore thus
finally lastly main key several various important hope help thank glad happy let know further else
anything sure certainly welcome assist apologize inconvenience understand great ask additional
consider compare contrast example instance refer issue certain generally typically usually
specifically simply conclusion conclude
根据 资料 文档 文中 材料 提供 信息 内容 上述 以上
以下 如下 提到 显示 回答 希望 随时 咨询 此外
另外 总之 因此 首先 其次 最后 理解 欢迎 疑问 祝 愉快 高兴 好的 放心 稍等
"""

# Each word is a negation of its head.
NEGATIVES = """
can: cannot can't cant unable
will: won't
do: avoid dont doesnt didnt
be: isnt ain't
succeed: fail
approve: reject deny refuse be_decline decline_to turn_down
allow: prohibit forbid ban disallow
available: unavailable out_of_stock sell_out
have: lack
include: exclude
need: optional unnecessary
valid: invalid
correct: incorrect
possible: impossible
active: inactive
eligible: ineligible
compatible: incompatible
sufficient: insufficient
finish: incomplete
accurate: inaccurate
legal: illegal
可以: 无法 不能 不可 不可以 不得 没法
成功: 失败
允许: 禁止 严禁
同意: 拒绝 不同意
通过: 被拒 驳回 通不过
有货: 缺货 无货 没货 没有货 售罄
同步: 不同步
冻结: 解冻
锁定: 解锁
绑定: 解绑
接受: 拒收
有效: 无效 不管用
问题: 没问题
problem: no_problem
过期: 不过期
"""

# Words that hold a negation's or a numeral's character, and are neither.
SET_PHRASES = """
不错 不少 不久 不断 不同 不管 不论 不如 不愧 不锈钢 不动产 差不多 了不起 不一会 说不定
无论 无线 无数 无限 无比 无疑 无聊 无锡 无人机 无理由 无条件 未来 非洲 南非 除非 非凡
淹没 沉没 别人 别的 别墅 别名 特别 分别 区别 类别 级别 性别 识别 个别 告别 辨别 鉴别 派别
一样 一切 一旦 一致 一共 一边 一同 统一 唯一 万一 之一 同一 百度 三星 四川
零件 零售 零食 百分之 零下 안녕 안내 안전
"""

NEGATING_PREFIXES = ("un", "non", "dis", "in", "im", "il", "ir", "de", "mis", "contra")
# These only look like one.
UNPREFIXED = ("under", "unless", "unio", "uniq", "unit", "univ")
