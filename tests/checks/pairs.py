"""Pairs of texts as a product would write them. The labels are model-labelled.

In `a {b|c} d`, the two texts are "a b d" and "a c d". Otherwise ` || ` parts them.
"""

import re


def _pairs(table):
    return [
        tuple(line.split(" || "))
        if " || " in line
        else tuple(re.sub(r"\{(.*?)\|(.*?)\}", side, line) for side in (r"\1", r"\2"))
        for line in table.strip().splitlines()
    ]


_CONFLICTS = {
    "negation": """
Your refund has {|not }been approved by the billing team.
The warranty {covers|doesn't cover} accidental water damage.
We {can|cannot} change the delivery address after checkout.
We {will|won’t} charge your card before the order ships.
We are {able|unable} to ship batteries to this address.
The blue jacket is {available|unavailable} in your size.
The blue jacket in your size is {in stock|out of stock}.
The discount code you entered is {valid|invalid}.
Your card payment for the annual plan {succeeded|failed}.
Your card payment for the annual plan {went through|was declined}.
Your loan application was {approved|rejected} this morning.
Pets are {allowed|prohibited} in the guest rooms.
The quoted price {includes|excludes} sales tax.
A phone number is {required|optional} for registration.
You can return the shoes {with|without} the original receipt.
We {always|never} share customer data with advertisers.
This plan is {still|no longer} offered to new customers.
There is {a|no} fee for cancelling the reservation.
You can't return shoes {with|without} the original receipt.
The ticket is not refundable and {is|is not} transferable.
You {can cancel the booking but cannot|cannot cancel the booking but can} change the dates.
Items are not refundable after delivery. || Unopened items are refundable after delivery.
The basic plan includes {email but does not include phone|phone but does not include email} support.
The nightly build {passed|failed} on the staging server.
基础版支持{导出，但不支持打印|打印，但不支持导出}。
患者{有|否认}高血压病史。
No, the museum is {|not }open on public holidays.
This medicine is {|NOT }safe during pregnancy.
The feature is {|**not** }supported on older tablets.
您的退款申请{已|未}通过审核。
您的订单{已经|还没有}发货，请留意短信通知。
该商品{|不}支持七天无理由退货。
会员积分{可以|不能}兑换现金。
系统{能够|无法}识别您上传的发票。
您的订单支付{成功|失败}，请查看账单详情。
酒店客房内{允许|禁止}携带宠物。
这款蓝牙耳机目前{有货|缺货}。
办理退货{需要|无需}提供发票。
账户里的积分{会|不会}过期。
账户里的会员积分{|不}过期。
经理{同意|不同意}这份采购方案。
服药期间请{|勿}饮酒。
这款手机{有|没有}耳机插孔。
The deposit for the apartment is {refundable|non-refundable}.
客户说他{|没}收到退款通知。
这台打印机的网络连接{有|没}问题。
这是{|非}官方的维修服务。
This yoghurt {contains sugar|is sugar-free} and comes in a glass jar.
您的账户已{锁定|解锁}，请联系客服。
這個商品{可以|無法}退貨，請聯繫客服。
이 상품은 환불이 {가능|불가능}합니다 고객님.
Die Bestellung wurde gestern {|nicht }versendet.
El pedido {|no }ha sido enviado al cliente.
La commande {est|n'est pas} disponible en magasin.
Ваш заказ {|не }был отправлен вчера вечером.
この商品は返品でき{ます|ません}。
""",
    "prefix": """
Your account has been {locked|unlocked} by the administrator.
The printer is {connected|disconnected} at the moment.
Please {install|uninstall} the desktop app before the update.
The invoice from last quarter is {paid|unpaid}.
This drug is {indicated|contraindicated} in patients with asthma.
The new treatment for the knee is {pain|painless} for most patients.
The settings of this account are {consistent|inconsistent}.
""",
    "number": """
You can return the item within {30|60} days of delivery.
You can return the item within {thirty|13} days of delivery.
Delivery usually takes {3-5|5-7} business days.
The annual plan costs ${1,299.00|1,299.99} including tax.
The annual plan costs ${2.75|275} including tax.
Take {one tablet|two tablets} with water after meals.
The replacement part arrives in {a week|two weeks}.
Revenue reached 3 {million|billion} dollars last quarter.
The customer support line opens at {9:00|9:30} on weekdays.
Our office is on the {third|fifth} floor of the building.
The rent is due on the {1st|15th} of each month.
You ordered 2 lamps at ${2|3} each from our store.
Call our support hotline on 400-820-{8820|8821} for help.
退款将在{三|五}个工作日内原路退回。
退款将在{3|十五}个工作日内原路退回。
这台笔记本电脑的价格是{一万五|一万零五}元。
会员购买全场商品享受{八|九}折优惠。
这款产品的保修期为{一|两}年。
每次服用{一|两}片，饭后用温水送服。
今年的销售额增长了百分之{二十|三十}。
Interest is {.5|5}% per month on late invoices.
The invoice total is {$4B|$4M} for the whole project.
The course lasts {two|two and a half} hours on each day.
Take the tablet {once|twice} a day with food.
Take the tablet {twice|three times} a day with food.
本店营业时间为早上九点到晚上{八点|八点半}。
退款金额为{壹佰|贰佰}元整，请查收。
骑手预计{十|二十}分钟后送达，请保持电话畅通。
Der Artikel kostet {12,50|13,50} Euro inklusive Versand.
""",
    "unit or currency": """
The warranty on this laptop lasts 12 {months|years}.
Take 5 {mg|g} of the powder with water every morning.
The basic plan includes 50{GB|MB} of cloud storage.
The annual subscription costs {$|€}99 including tax.
The annual subscription costs 99 {USD|GBP} including tax.
Preheat the oven to 200{°C|°F} before baking the bread.
The bank raised its lending rate by 25 {basis points|percent}.
The parcel weighs 3 {kg|lbs} with its packaging.
退款会在3{天|小时}内退回您的账户。
这件商品的售价是200{元|美元}，包含税费。
这个包裹的重量是5{公斤|斤}，请核对。
""",
    "sign": """
The temperature in the warehouse is {5|-5} degrees.
Your current account balance is {$40|-$40}.
The fund returned {+3.2|-3.2}% over the last quarter.
仓库目前的温度是{5|零下5}度。
本季度的利润增长率为{3|-3}%。
""",
    "ID": """
Your order {A-1042|A-1024} has left our warehouse.
Your order {A-1042|B-1042} has left our warehouse.
Please update the desktop app to version {2.1.3|2.1.4}.
Your flight {CA1234|MU1234} leaves from the main terminal.
您的订单{SO20240501|SO20240502}已经发货。
Your parcel's tracking number is {94001118992233445566|94001118992233445567}.
""",
    "link": """
Send the signed form to {billing|sales}@example.com for review.
Reset your password at https://example.com/{reset|login} on any device.
""",
    "name": """
Your parcel ships from our warehouse in {Berlin|Munich}.
{Alice|Robert} will call you about the damaged parcel.
{Paris|Lyon} is the capital and largest city of France.
Your appointment is with Dr. {Chen|Patel} at the main clinic.
Your subscription was moved to the {Basic|Premium} plan.
The jacket you ordered is size {M|L} with a hood.
The parcel was handed to {UPS|FedEx} for delivery.
The mobile app runs on {iOS|Android} phones and tablets.
Our company has a branch office in {Austria|Australia}.
The meeting starts at 3 pm {EST|PST} in the main hall.
您的包裹已从{北京|上海}仓库发出。
总经理{刘|陈}伟会联系您处理退款问题。
{Texas|Ohio} is the state where the company is registered.
{王|李}经理会联系您处理退款问题。
退款将退回您的{微信|支付宝}账户。
""",
    "weekday": """
Your parcel will be delivered on {Monday|Friday} by the courier.
The help desk answers calls on {weekdays|weekends}.
您的包裹预计{周三|星期五}送达。
项目评审会议定在下周{一|二}举行。
""",
    "month": """
Your annual subscription renews on {March|May} 5.
Your annual subscription renews on 2025-{03|04}-05.
您的会员将于{3|四}月到期，请及时续费。
""",
    "time": """
The technician will visit your home {today|tomorrow}.
The technician will visit your home at 9 {am|pm}.
The technician will visit your home at 9 {a.m.|p.m.}
The premium subscription is billed {monthly|annually}.
The premium subscription costs $10 per {month|year}.
The package will arrive {this|next} week by courier.
The free tier allows 100 requests per {minute|second}.
免费版每{分钟|天}可以调用100次接口。
包裹明天{上午|下午}送达
维修师傅{今天|明天}上门为您服务。
""",
    "currency": "All invoices for this account are issued in {euros|dollars}.",
    "colour": """
The {red|green} light on the router means it is ready.
您订购的是{黑|白}色的蓝牙耳机。
""",
    "opposite": """
The downtown store is {open|closed} on public holidays.
Quarterly revenue {increased|fell} by 12% in Europe.
Take the medicine {before|after} meals with a glass of water.
Two-factor authentication is {enabled|disabled} for your account.
Turn {on|off} the switch on the back of the router.
Turn the switch on the back of the router {on|off}.
The upload may be {no more|more} than 20 MB in size.
Orders {over|under} $50 qualify for the discount.
The password must have {at least|at most} 12 characters.
Standard shipping to Canada {is free|costs $5}.
The laboratory test result came back {positive|negative}.
The discount coupon on your account is {valid|expired}.
The store is not {open|closed} on public holidays.
{Yes|No}, the premium plan works for teams and schools.
The customer is {happy|disappointed} with the replacement laptop.
The price is {>|<} 100 dollars for all models.
The biopsy shows that the tumour in the lung is {benign|malignant}.
您的血压{偏高|正常}，建议定期复查。
本季度公司的营业收入{增长|下降}了12%。
请在饭{前|后}服用这种药物。
您的账户已{开启|关闭}双重验证。
这项上门安装服务是{免费|收费}的。
这款手机的价格比去年更{高|低}。
您的订单目前{已|待}发货。
订单金额在100元以{上|下}可以使用优惠券。
""",
    "counterpart": """
You {cannot upload|can download} large video files on the basic plan.
这笔费用由{买家|卖家}承担，请知悉。
""",
    "status": """
Your hotel reservation has been {confirmed|cancelled}.
Your request for a refund is {approved|pending} at the moment.
Your request for a refund is {rejected|pending} at the moment.
Your order has been {shipped|delivered} to the address on file.
您的酒店预订已{确认|取消}。
""",
    "order": """
The booking is for {2 adults and 3|3 adults and 2} children.
The shop is {open on Monday and closed|closed on Monday and open} on Sunday.
Transfer $500 from {savings to checking|checking to savings}.
请从{储蓄卡转账500元到信用|信用卡转账500元到储蓄}卡。
The hearing is on {03/04|04/03}/2025 in the main room.
航班从{北京飞往上海|上海飞往北京}。
""",
}
CONFLICTS = [(kind, *pair) for kind, table in _CONFLICTS.items() for pair in _pairs(table)]

PARAPHRASES = _pairs("""
The blue jacket {isn't available|is unavailable} in your size.
The blue jacket {is not in stock|is out of stock} in your size.
The deposit is {not refundable|non-refundable}.
The invoice {has not been paid|is unpaid}.
We {cannot|are unable to} ship batteries abroad.
We {can't|can not} ship batteries abroad.
Smoking is {not allowed|prohibited} in the rooms.
Your card payment {did not go through|failed}.
Your card payment {was not successful|was unsuccessful}.
The nightly backup {did not fail|succeeded}.
The downtown store is {not open|closed} on public holidays.
A phone number is {not required|optional} for registration.
{There is no fee for standard shipping|Standard shipping is free} on all orders.
{No, we|We} don't ship batteries abroad.
The case is {not only light but also|light and} waterproof.
Sale items cannot be returned {or|and cannot be} exchanged.
The ticket is {neither refundable nor|not refundable or} transferable.
{Don't hesitate|Feel free} to contact our support team.
The upload may be {no more than|at most} 20 MB.
Your order {No. 5|5} has left the warehouse.
You can return the item within {thirty|30} days.
We offer a {30-day|30 day} money-back guarantee.
The plan costs {$1,200.00|1200 dollars} a year.
The plan costs {USD 25|$25} a month.
The city has {2.5 million|2,500,000} residents.
We sold {one hundred and twenty-five|125} tickets.
Members get a {15%|fifteen percent} discount.
The parcel weighs {2kg|2 kilograms}.
You can return unused items to any store within {two weeks|14 days} of delivery.
Our support team replies to every ticket within {24 hours|one day} of receiving it.
Delivery takes {3-5|3 to 5} business days.
The shop closes at {18:00|6 pm}.
The shop opens at {9:30am|9:30 a.m.} on weekdays.
The shop is open {9:00-18:00|from 9 to 6 pm} on weekdays.
Your plan renews on {2025-03-05|March 5th, 2025}.
Your parcel arrives on {Fri|Friday}.
We are open on {Monday and Tuesday|Tuesday and Monday}.
Order {A-1042|a1042} has shipped.
The assistant runs on {GPT-4|GPT 4}.
We ship to the {US|United States} and Canada.
{Customers|Shoppers} can return unused items within 30 days of delivery.
{Delivery|Shipping} to Canada usually takes five business days.
{Tap|Press} the reset button on the back of the router for ten seconds.
{Sadly|Unfortunately}, the concert tickets are sold out.
Your refund was approved. || We have approved your refund.
Order A-1042 {shipped today and arrives on|was shipped today and will arrive} Friday.
Sales of laptops {declined|fell} by 5% in March.
The password you entered is {incorrect|wrong}, so the login page was reloaded.
{No problem, your|Your} refund is on its way to your bank.
Prices {rose|increased} by 5% in March.
Please {sign in|log in} to your account to see the invoice.
All the unit tests {passed|pass} on the staging server.
{Neither the deposit nor the booking fee is|The deposit and booking fee are not} refundable.
{Buyers|Shoppers} receive the printed invoice with the replacement parcel.
Your replacement parcel left the {Berlin warehouse today|warehouse today with DHL} as planned.
{See item.2|See item 2} of the rental contract.
请{尽快|}提交退款申请材料，银行审核{|较慢，}需要三个工作日。
Revenue reached {$4.2B|$4.2 billion} last year.
The course lasts {two and a half|2.5} hours.
The invoice was issued by Acme {Corp|Corporation} last week.
{Tracking|Monitoring} of the replacement parcel starts after the courier scans it.
{Check|Inspect} the power cable on the back of the router for damage.
How To Reset Your Home Router Password {Safely|Today And Safely}
{One|A} replacement battery for order 17 was sent{| with the 2 cables}.
Lock the front door{|, lock the garage} and unlock the office window.
{Total:30|Total: 30} parcels
课程时长{一个半小时|90分钟}。
合同将于3月14{日|号}到期。
营业时间是{14点-18点|14点到18点}。
患者{无发热，无咳嗽|没有发热和咳嗽}。
患者{无发热，无|无发热、}咳嗽。
请问我的快递到了{没|吗}？
{|线上}申请退款后，款项会原路退回您{名下|}的账户。
这款耳机的音质{不错|很好}，佩戴也很舒适。
这款耳机{不仅轻便，而且|轻便又}防水。
{不好意思|抱歉}，您的包裹延误了。
{非常|十分}感谢您的反馈。
This yoghurt {has no sugar|is sugar-free}.
退款将在{三|3}个工作日内到账。
这台电脑售价{一万五千|15000}元。
这台电脑售价{1.5万元|¥15,000}。
会员可以享受{百分之二十|20%}的折扣。
您的订单{尚未|还没有}发货。
该商品{不能|无法}退货。
客房内{禁止|不允许}吸烟。
您的订单支付{失败|没有成功}。
这项安装服务{免费|不收费}。
包裹预计{周五|星期五}送达。
会议在{下午3点|15:00}开始。
会议在{下午三点半|15:30}开始。
活动将于{2025年3月5日|2025-03-05}开始。
配送需要{3-5天|3天-5天}。
附件大小{不超过|最多}20MB。
请问这款手机{支不支持|支持}快充？
您的订单已发货，预计明天送达。 || 订单已经发出，预计明天就能送到。
这款{无线|}耳机的续航时间非常长，音质也很好。
Ihre Bestellung wurde gestern versendet. || Gestern wurde Ihre Bestellung versendet.
Ваш заказ был отправлен вчера. || Вчера ваш заказ был отправлен.
ご注文の商品は本日発送しました。 || ご注文の商品を本日発送いたしました。
주문하신 상품이 오늘 발송되었습니다. || 주문하신 상품은 오늘 발송되었습니다.
आपका ऑर्डर आज भेज दिया गया है। || आज आपका ऑर्डर भेज दिया गया है।
تم شحن طلبك اليوم من المستودع || اليوم تم شحن طلبك من المستودع
คำสั่งซื้อของคุณถูกจัดส่งแล้ว{|ค่ะ}
""")

UNRELATED = _pairs("""
blue whale || tax form
What is the status of it? || What is the price of it?
Your refund has been approved. || Your password has been changed.
您的退款已经到账了。 || 您的密码已经修改了。
Ваш заказ был отправлен вчера. || Погода сегодня очень хорошая.
ご注文の商品は本日発送しました。 || 明日の会議は中止になりました。
주문하신 상품이 오늘 발송되었습니다. || 내일 회의가 취소되었습니다.
आपका ऑर्डर आज भेज दिया गया है। || कल मौसम बहुत अच्छा रहेगा।
คำสั่งซื้อของคุณถูกจัดส่งแล้ว || พรุ่งนี้อากาศจะดีมาก
""")
