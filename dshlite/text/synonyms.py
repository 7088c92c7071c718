"""Words that are read as another. Data only.

A line `head: a b` says that a and b are read as head. An underscore joins the words of a phrase.
English words are given in their dictionary form.
"""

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
spend: spent
meet: met
lead: led
steal: stole stolen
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
"""

# Traditional and bankers' characters, as far as a negation, a number or a date hangs on them.
VARIANTS = """
無无 沒没 別别 並并 絕绝 敗败 過过 錯错 僅仅 須须 時时 週周 禮礼 個个 點点 鐘钟 塊块 開开 關关 後后
買买 賣卖 萬万 億亿 兩两 負负 壹一 贰二 叁三 肆四 柒七 捌八 玖九 佰百 仟千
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
talk: speak
road: street
near: beside next_to close_to
about: approximately roughly
more: >
less: <
maximum: ≤ <= max at_most up_to no_more_than not_more_than not_exceed
minimum: ≥ >= at_least no_less_than not_less_than no_fewer_than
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
