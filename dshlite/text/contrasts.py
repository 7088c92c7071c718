"""Words that rule each other out. Data only.

Each line is one choice, and `|` parts its alternatives. A word with a synonym in `synonyms` is
listed by its head; one that negates its head ("fail", "禁止") needs no entry.
"""

# To deny one side is to agree with the other: "not open" and "closed".
OPPOSITES = """
true | false
open | close shut
increase grow gain up higher upgrade | decrease decline fall drop down lower downgrade
more above over greater exceed | less fewer below under
high higher highest | low lower lowest
maximum | minimum more over above exceed
minimum | less fewer under below
by within | after later
succeed approve pass | failure decline
correct right | wrong
before earlier early prior | after later late
early on_time | late delay
first | last
next | previous
start continue | finish end stop
enable | disable
on | off
in into inside indoor indoors | out outside outdoor outdoors
login | logout
add | delete subtract
win | lose
profit gain | loss
arrive arrival | depart departure leave
keep | delete discard
allow | block
free | charge fee cost pay
need mandatory compulsory | voluntary
public | private
online | offline
internal | external
domestic | international
automatic automatically | manual manually
temporary temporarily | permanent permanently
valid active | expire
present | absent
positive | negative
good great excellent better best | bad poor terrible awful worse worst
love like enjoy | hate
happy glad satisfy | sad angry upset disappoint
safe | dangerous harmful
easy simple | hard difficult
fast faster | slow slowly slower
cheap cheaper | expensive
big bigger larger largest biggest | small smaller smallest
long longer longest tall | short shorter shortest
heavy heavier | light lighter
strong stronger | weak weaker
hot warm | cold cool
wet | dry
clean | dirty
full | empty
new young | old
alive live survive | die
benign | malignant
acute | chronic
normal | abnormal
hypertension hyperglycemia | hypotension hypoglycemia
gross | net
fix | variable
include | except
support | oppose
same identical | different
always | rarely seldom sometimes
all every | some few
many | few
top | bottom
front | back rear behind
forward | backward
toward towards | away
near | far
sit | stand
day daytime | night
是 对 | 否 错
开 开启 营业 | 关 关闭 休息 打烊
增加 增 涨 升 加 | 减少 减 跌 降
高 偏高 | 低 偏低
多 | 少
大 | 小
长 | 短
快 | 慢
早 提前 | 晚 迟 推迟 延迟 延期
前 | 后
上 | 下
内 里 | 外
进 入 | 出
赢 胜 | 输 败
盈利 赚 | 亏损 亏 赔
新 | 旧
冷 | 热
轻 | 重
强 | 弱
真 | 假
好 不错 | 坏 差 糟
最多 以下 以内 少于 低于 小于 | 至少 以上 超过 多于 高于 大于
正确 | 错误
免费 | 收费 付费 运费 费用
开始 继续 | 结束 停止
添加 保留 | 删除
登录 | 退出
支持 赞成 | 反对
喜欢 | 讨厌
满意 | 失望
安全 | 危险
简单 容易 | 复杂 困难
便宜 | 贵
正常 | 异常 故障 偏高 偏低
相同 一样 一致 | 不同
自动 | 手动
公开 | 私密 保密
临时 暂时 | 永久
有效 | 过期 失效
有线 | 无线
有限 | 无限
全部 全额 所有 | 部分
阳性 | 阴性
良性 | 恶性
急性 | 慢性
固定 | 浮动
正面 积极 | 负面 消极
已 已经 | 待
"""

# The name of each set is used in a failure's message.
SETS = {
    "weekday": """
        monday | tuesday | wednesday | thursday | friday | saturday | sunday
        weekday 工作日 | weekend 周末
    """,
    "month": """
        january | february | march | april | May | june | july | august | september | october \
        | november | december
    """,
    "time": """
        yesterday 昨天 | today tonight 今天 今晚 | tomorrow 明天 明晚 | 后天 | 前天
        a.m. morning 上午 凌晨 | pm afternoon evening 下午 晚上 傍晚
        noon 中午 | midnight 凌晨 | afternoon 下午 | evening 晚上
        去年 | 今年 | 明年
        上 | 本 | 下
        上月 上个月 | 本月 这个月 | 下月 下个月
        spring 春 | summer 夏 | autumn 秋 | winter 冬
        per_second 每秒 | minute 分钟 | hourly hour 小时 | daily day 每天 每日 | weekly week 每周 \
        | monthly month 每月 | yearly annual annually year 每年
        this | next | last
    """,
    "status": """
        approve confirm finish succeed shipped delivered active renew \
        | cancel | pending | suspend
        shipped | delivered | delay
        发货 | 送达 收到 | 延误
        确认 完成 成功 通过 发货 送达 | 取消 | 暂停
    """,
    # To deny one of these is not to affirm the other.
    "counterpart": """
        buy | sell
        send | receive
        push | pull
        import | export
        upload | download
        deposit | withdraw
        credit | debit
        lend | borrow
        landlord 房东 | tenant 租客
        left | right
        man boy male mr | woman girl female mrs
        左 | 右
        买 | 卖
        存 | 取
        收 | 发 付
        男 男人 男孩 先生 | 女 女人 女孩 女士
        甲 | 乙
        同比 | 环比
        上传 | 下载
    """,
    "level": """
        high | medium moderate | low
        positive | neutral | negative
        正面 | 中性 | 负面
    """,
    "currency": "dollar | euro | pound | yuan | yen | rupee | hkd",
    "colour": """
        red 红 | blue 蓝 | green 绿 | yellow 黄 | black 黑 | white 白 | grey gray 灰 | pink 粉 \
        | purple 紫 | brown 棕 | orange 橙
    """,
    "direction": "north northern 北 | south southern 南 | east eastern 东 | west western 西",
    # Chinese has no capitals to mark a name by.
    "name": """
        北京 | 上海 | 广州 | 深圳 | 天津 | 重庆 | 杭州 | 南京 | 成都 | 武汉 | 西安 | 苏州 | 长沙 \
        | 郑州 | 青岛 | 厦门 | 沈阳 | 昆明 | 香港 | 澳门 | 台北 | 东京 | 伦敦 | 巴黎 | 纽约 | 柏林
        广东 | 广西 | 江苏 | 浙江 | 山东 | 山西 | 河南 | 河北 | 湖南 | 湖北 | 四川 | 福建 | 云南 \
        | 新疆 | 西藏 | 海南
        中国 | 美国 | 英国 | 法国 | 德国 | 日本 | 韩国 | 俄罗斯 | 印度 | 加拿大 | 澳大利亚 | 意大利
        华为 | 小米 | 苹果 | 三星 | 联想 | 荣耀
        微信 | 支付宝 | 银行卡 | 现金
        顺丰 | 圆通 | 中通 | 申通 | 韵达 | 京东 | 邮政
    """,
}

# A person's name stands before a title, or after it if it opens with a common surname.
TITLES = "先生 女士 小姐 经理 老师 医生 律师 教授 主任 师傅"
SURNAMES = "王李张刘陈杨黄赵吴徐孙胡朱郭何林罗郑梁宋唐韩冯邓曹彭肖董袁潘蒋蔡杜"
