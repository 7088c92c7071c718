"""What English and Chinese words weigh, and which mean the same. Data only.

A line `head: a b` says that a and b are read as head. An underscore joins the words of a phrase.
English words are given in their dictionary form.
"""

# These carry grammar, not subject matter.
FUNCTION_WORDS = """
a an the this that these those there here it its itself be do have will would shall should can could
may might must i me my we us our you your he him his she her they them their himself herself
themselves yourself of in on at by for with from to into onto as about than then so if and or but
however although while because also too very just quite really please some any such being etc via
per currently already still yet now s unfortunately sorry hello hi dear kindly
的 地 得 了 着 过 是 在 有 和 与 及 或 也 都 就 还 又 而 但 且 被 把 将 给 对 从 向 于 以 为 之 其 所
这 那 个 些 我 你 您 他 她 它 们 吗 呢 吧 啊 呀 嘛 哦 啦 哈 么 请 很 已 会 能 可 要 该 正 名 位 只 子 儿
请问 一下 一些 已经 正在 非常 但是 不过 因为 所以 如果 目前 进行 您好 你好
抱歉 谢谢 到底 大家 可以 麻烦 感谢 各位 究竟 比较 应该 这个 那个 这些 那些 我们 他们 你们 呗 哇 嗯 喔
el la los las un una le les des du de der das ein eine und et y en es est ist que il di da
и в на с по что это は が を に の で と も へ す ま し た て る い 은 는 이 가 을 를 의 에 다
"""

# These say something, but turn up in texts on any subject.
COMMON_WORDS = """
what which who whom whose when where why how get make take go come give use say see need want like
thing way someone something person all each every both other another more most much many only same
up down out off over under through across around along near between before after during within until
again new well
什么 怎么 哪 几 样 人 上 下 中 里 内 到 来 去 出 用 做 说 想 好 大 小 多 最 更 时
后 前 面 种 条 件 张 次 家 者 法 方 成 发 行 现 求 知道 需要 办法 现在 东西 时候 告诉 问 帮 叫 些 群 辆 块 片 份 本 款 部
"""

# Full words, but everyday ones: two texts that share them have less in common than it seems.
EVERYDAY_WORDS = """
man woman child time day year work look play put try call find keep let know think tell ask show
good big small long high old young first last next part place point case group number kind lot bit
world state country problem question answer start seem mean actually probably usually often
"""
EVERYDAY_CHARACTERS = """
国年生自作道然事经如同当起看定天分部主理心本开因从实日意力它长机民第公此工使情明性知全关点业外两
高间由问重并物手应向头文体相见利产等新己制身果加月话合回特代信表化老世次度门任常先通教原东声提立比
员解真论义走各入口认平系气题活更打女变总何电数安少报才结反受目太量再感建务接必场计管期市直资命指许
统区保至形社便空决治展科司五基书则听却界达放强即像难权思象完设式色路记品住告类据程边张交规万取觉术
领共确传观清今切让识候带导运步改收根干造言持组每亲极服快办议往士证近转令准布始存远叫台单具字击流备
连调商算质集需价花整际级示显况消称似值专怎样男子
"""

# A negation reaches no further than one of these.
CLAUSE_OPENERS = (
    "and but however although while whereas because if unless so 但 但是 不过 而 并且 如果"
)

IRREGULAR = """
be: am is are was were been
have: has had having
do: does did done doing
go: goes went gone
get: got gotten
make: made
take: took taken
give: gave given
come: came
say: said
see: saw seen
send: sent
pay: paid
buy: bought
sell: sold
find: found
hold: held
keep: kept
tell: told
lose: lost
win: won
run: ran
sit: sat
stand: stood
ride: rode ridden
drive: drove driven
eat: ate eaten
drink: drank drunk
sing: sang sung
throw: threw thrown
catch: caught
write: wrote written
speak: spoke spoken
break: broke broken
choose: chose chosen
begin: began begun
rise: rose risen
fall: fell fallen
grow: grew grown
fly: flew flown
draw: drew drawn
wear: wore worn
know: knew known
show: shown
hide: hid hidden
build: built
bring: brought
think: thought
teach: taught
spend: spent
meet: met
lead: led
feed: fed
fight: fought
shoot: shot
steal: stole stolen
sleep: slept
swim: swam
freeze: froze frozen
forget: forgot forgotten
forbid: forbade forbidden
withdraw: withdrew withdrawn
die: died dying dead death
lie: lying
use: used using
man: men
woman: women
child: children
person: people
foot: feet
tooth: teeth
mouse: mice
"""

SYNONYMS = """
can: able
buy: purchase
start: begin commence
finish: complete
big: large huge
small: little tiny
fast: quick quickly rapid rapidly
help: assist assistance
need: require
allow: permit
approve: accept
ship: dispatch shipment
deliver: delivery
cancel: cancellation
pay: payment
choose: select
change: modify alter
fix: repair
delete: remove erase
contact: get_in_touch reach_out
customer: client
package: parcel
available: in_stock
succeed: success successful successfully go_through
increase: rise raise go_up
decrease: reduce go_down
enable: activate turn_on switch_on
disable: deactivate turn_off switch_off
login: log_in sign_in log_into
logout: log_out sign_out
email: e_mail
phone: telephone
photo: picture photograph image
car: automobile
bike: bicycle
child: kid
man: guy gentleman
woman: lady
person: somebody someone
cut: slice chop
jump: leap
talk: speak
sea: ocean
road: street
sofa: couch
near: beside next_to close_to
about: approximately roughly
maximum: max at_most up_to no_more_than not_more_than not_exceed
minimum: at_least no_less_than not_less_than no_fewer_than
by: no_later_than not_later_than
free: free_of_charge complimentary
also: not_only not_just as_well
please: feel_free don't_hesitate do_not_hesitate no_worries don't_worry do_not_worry
whether: whether_or_not or_not no_matter
a.m.: a_m
pm: p_m
US: USA u_s u_s_a united_states
UK: u_k united_kingdom britain
EU: european_union
UN: u_n united_nations
dollar: $ usd 美元 美金
euro: € eur 欧元
pound: £ gbp 英镑
yuan: ¥ rmb cny 人民币
yen: jpy 日元
rupee: ₹ inr 卢比
hkd: 港币 港元
percent: % per_cent
monday: Mon 周一 星期一 礼拜一
tuesday: Tue Tues 周二 星期二 礼拜二
wednesday: Wed 周三 星期三 礼拜三
thursday: Thu Thur Thurs 周四 星期四 礼拜四
friday: Fri 周五 星期五 礼拜五
saturday: Sat 周六 星期六 礼拜六
sunday: Sun 周日 周天 星期日 星期天 礼拜天
january: Jan
february: Feb
march: Mar
april: Apr
june: Jun
july: Jul
august: Aug
september: Sep Sept
october: Oct
november: Nov
december: Dec
怎么: 如何 怎样 怎么样 咋 咋样 怎么办
什么: 啥 哪些 神马
为什么: 为何 为啥 怎么回事
哪里: 哪儿 在哪 何处 什么地方
可以: 能够 能不能 可不可以 能否 可否
是: 是否
需要: 需 必须 须 不得不
办法: 方法 方式
意思: 含义
买: 购买
卖: 出售 销售
用: 使用
帮: 帮助 帮忙 协助
改: 修改 更改 变更
送达: 送到 到货 抵达 到达
发货: 发出 寄出
退款: 退钱
订单: 单子
客户: 顾客 用户
商品: 产品 货品
价格: 价钱 售价
快递: 包裹
免费: 包邮
增加: 增长 上涨 上升 提高 提升
减少: 下降 下跌 降低
开启: 打开 启用
关闭: 关掉 停用 禁用
马上: 立即 立刻
今天: 今日
明天: 明日
昨天: 昨日
上午: 早上 早晨
男人: 男子 男士 男性
女人: 女子 女性 妇女
孩子: 小孩 儿童
爸爸: 父亲
妈妈: 母亲
电脑: 计算机
图片: 照片 相片
女孩: 姑娘 女生 少女
男孩: 男生
婴儿: 宝宝
现在: 如今 当前
推荐: 介绍
区别: 差别 差异
作用: 用处 用途 功效
死: 死亡 丧生 去世 身亡 遇难 逝世
说: 表示 声称
找: 寻找 查找
跑: 奔跑
走: 行走
看: 观看
玩: 玩耍
吃: 食用
歌: 歌曲
车: 汽车
如果: 假如 要是 若
因为: 由于
大约: 大概 左右
认为: 觉得
名字: 名称
选择: 挑选
联系: 联络
收到: 签收
最多: 至多 不超过 不多于 不高于 不得超过 不能超过
至少: 最少 不少于 不低于 不得少于 不得低于
而且: 不仅 不但 不光 不只 不止
请: 不客气 不用担心 别担心 不要担心 没关系 不妨
抱歉: 对不起 不好意思
"""

NEGATIONS = """
not no never none neither nor without nothing nobody nowhere non no_longer no_one hardly avoid
不 没 未 无 非 勿 别 没有 尚未 并非 不再 无需 无须 不必 毫无 避免
nicht kein keine keinen nie niemals ohne pas jamais sans aucun nunca sin não nem senza niet geen
не нет ни никогда без δεν όχι değil không tidak bukan لا ليس لم لن לא אין नहीं
ない ません なかっ 않 안 못 없
"""

# An answer speaks of its sources, and to its reader, with these; no context need hold them.
FRAMING_WORDS = """
passage context document source article text excerpt information provide mention according base
state suggest indicate describe note explain specify specific detail summary summarize overall answer
question follow step include additionally addition furthermore moreover therefore thus finally lastly
main key several various important hope help thank glad happy let know further else anything sure
certainly welcome assist apologize inconvenience understand great ask
根据 资料 文档 文中 材料 提供 信息 内容 上述 以上 以下 如下 提到 显示 回答 问题 希望 其他 随时 咨询 此外
另外 总之 因此 首先 其次 最后 帮 理解 欢迎 疑问 任何 祝 愉快 高兴 好的
"""

# Each word is a negation of its head.
NEGATIVES = """
can: cannot can't cant unable
will: won't
do: dont doesnt didnt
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
通过: 驳回 通不过
有货: 缺货 无货 没货 没有货 售罄
同步: 不同步
有效: 无效 不管用
问题: 没问题
problem: no_problem
过期: 不过期
"""

# Words that hold a negation's or a numeral's character, and are neither.
SET_PHRASES = """
不错 不少 不久 不断 不同 不管 不论 不然 不如 不愧 不锈钢 不动产 差不多 了不起 不一会 说不定
无论 无线 无数 无限 无比 无疑 无聊 无锡 无人机 无理由 无条件 未来 非洲 南非 除非 非凡
淹没 沉没 别人 别的 别墅 别名 特别 分别 区别 类别 级别 性别 识别 个别 告别 差别 辨别 鉴别 派别
一起 一直 一定 一般 一样 一切 一旦 一致 一共 一边 一同 统一 唯一 万一 之一 同一 百度 三星 四川
零件 零售 零食 百分之 零下 안녕 안내 안전
"""

NEGATING_PREFIXES = ("un", "non", "dis", "in", "im", "il", "ir", "de", "mis", "anti")
# These only look like a prefix and a word.
UNPREFIXED = """
under unit unite union unique uniform universe university until unless uncle uncover
income indeed index indoor inform input inside insight instance intake intend invoice invaluable
inflammable inbox inland inline insure impact import impress improve implant discount discover
disclose disease display dispatch dispose dissolve decode defend define degree deliver demand depart
depend deposit derail describe deserve design detail decrease default delay delight mistake
"""
