"""Pairs of texts as a product would write them. The labels are model-labelled.

In `a {b|c} d`, the two texts are "a b d" and "a c d". Otherwise ` || ` parts them.
"""

import re


def read_pairs(table):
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
ご注文の商品は明日届き{ます|ません}。
O produto {|não }pode ser devolvido no prazo de 30 dias.
Você pode devolver o produto {com|sem} a nota fiscal.
Puede devolver el producto {con|sin} el recibo original.
Nous {acceptons|n'acceptons jamais} les retours en magasin.
Für diesen Artikel gibt es {eine|keine} Garantie vom Hersteller.
Этот товар {можно|нельзя} вернуть в магазин.
주문하신 상품은 오늘 {발송됩니다|발송되지 않습니다}.
이 상품은 매장에서 환불할 수 {있|없}습니다.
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
Credits cannot exceed Rs 2 {lakh|crore} in a year.
Revenue was {about $21 million|$24 million} last year.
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
The refund arrives within 21 {business|calendar} days.
退款会在5{天|个工作日}内退回您的账户。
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
    "modality": """
You {can|must} return the item within 30 days.
You {may|have to} show a passport at the gate.
You {must not|do not have to} sign the delivery form.
A late fee {may|will} apply to this invoice.
The transfer {must be|has been} approved by a manager.
您{可以|必须}在30天内退回商品。
乘客{不得|无需}出示身份证件。
""",
    "tense": """
Your order {will ship|has shipped} from our warehouse.
Your order {will be|has been} shipped from our warehouse.
We{'ll refund|'ve refunded} the shipping fee.
The courier {will collect|collected} the parcel at the door.
Your request {is being|has been} processed by the bank.
您的订单{将|已}从仓库发货。
退款{正在|已经}处理。
""",
    "order": """
学习率{为 0.002，dropout 为 0.3|是0.3，dropout 是0.002}。
测试集{为 15%，验证集为 5|占 5%，验证集占 15}%。
The booking is for {2 adults and 3|3 adults and 2} children.
The shop is {open on Monday and closed|closed on Monday and open} on Sunday.
Transfer $500 from {savings to checking|checking to savings}.
请从{储蓄卡转账500元到信用|信用卡转账500元到储蓄}卡。
The hearing is on {03/04|04/03}/2025 in the main room.
航班从{北京飞往上海|上海飞往北京}。
""",
}
CONFLICTS = [(kind, *pair) for kind, table in _CONFLICTS.items() for pair in read_pairs(table)]

# Coverage lets these pass, since a long answer puts its words in its own order.
EXCHANGES = read_pairs("""
Ann pays Bob. || Bob pays Ann.
Ann pays Bob. || Ann is paid by Bob.
The {landlord owes the agency|agency owes the landlord} $200.
{We owe you|You owe us} the shipping fee.
The {Basic plan is cheaper than the Family|Family plan is cheaper than the Basic} plan.
Run the {backup before the update|update before the backup}.
{猫追狗|狗追猫}。
Ann gave the keys to Bob by noon. || Bob gave the keys to Ann.
{张三欠李四|李四欠张三}五百元。
{标准版比专业|专业版比标准}版便宜。
""")

# Only `bag_of_words` sees these.
SUBSTITUTES = read_pairs("""
Take {aspirin|ibuprofen} twice a day.
Sure, take {aspirin|ibuprofen} twice a day with a glass of water.
Twice a day, take aspirin with water. || Take ibuprofen twice a day with water.
Please bring your {passport|licence} to the check-in desk.
The basic policy includes {vehicle|travel} insurance for the whole family.
The meeting is in the {bathroom|living room} on the top floor of the house.
The largest city of the country is {Chicago|New York City}.
The warranty covers the screen and the {battery|screen} of the laptop.
Every evening, before the shop closes and the last courier leaves, a clerk from the dispatch team checks each label and locks the {freezer|cabinet} in the storeroom.
Thank you for your order. It left our warehouse this morning, and the courier has scanned it. When it arrives, please check the seal and keep the {receipt|packaging}.
每天两次，饭后服用{阿司匹林|布洛芬}。
这件商品可以在七天内申请{退货|换货}。
请携带{护照|驾照}到服务台办理登机手续。
""")

PARAPHRASES = read_pairs("""
Your refund has been approved. || We've approved your refund.
Your order has shipped. || Good news, your order has been dispatched!
Your order has shipped. || Your order has shipped. Let me know if you need anything else!
Your order has shipped. || Thanks for your patience, your order has shipped.
Yes, you can return it within 30 days. || You can return it within thirty days.
You {can|may} return the item within 30 days.
You {must|need to} return the item within 30 days.
You {must not|cannot} bring pets into the rooms.
You {can return|are able to send back} the item for free.
Items can be returned within 30 days. || You can return items within 30 days.
You can return items within 30 days. || Within 30 days, you can return items.
The plan costs $10 {per|a} month.
Take it three times {per|a} day.
Returns are free for 30 days. || Returns are free in a 30-day window.
Your parcel {will arrive|arrives} on Friday.
Your parcel will {arrive|be delivered} on Friday.
Your parcel {has shipped|was shipped} from Berlin.
The courier delivered the parcel. || The parcel was delivered by the courier.
Paris is the capital of France. || The capital of France is Paris.
Paris is the capital of France. || France's capital is Paris.
We accept {Visa, Mastercard and PayPal|PayPal, Mastercard and Visa}.
Refunds take 5 days, and shipping is free. || Shipping is free, and refunds take 5 days.
Tomorrow the courier comes with the sofa. || The courier comes with the sofa tomorrow.
From Berlin we ship on weekdays. || On weekdays we ship from Berlin.
It is a {brick wall|wall made of brick}.
Shipping is free on orders {over|above} $50.
Please {contact|get in touch with} our support team.
Please {enter|type in} your password on the login page.
You will {get|receive} a confirmation email shortly.
Please {check|verify} your billing address.
We could not {find|locate} your order in our system.
The {item|product} is covered by a two-year {warranty|guarantee}.
Go to the {checkout|check-out} page and enter the coupon.
The {colour|color} of the jacket cannot be {customised|customized}.
Each {boy|child} gets a free ticket to the museum.
The parcel ships on {14 September 2026|2026-09-14}.
The desk opens at {08:30|8:30} and closes at {9 pm|9pm}.
We {do not|don't} ship to PO boxes.
Total revenue was {about US$21.4 billion|US$21,412,300 thousand}.
Loans are limited to {Rs 70,000|₹70,000} a year.
Delivery takes 5 {days|calendar days}.
Our team {discussed|debated} the proposal on Monday and {decided|resolved} to postpone the launch. The marketing budget stays as it is, and the designers will {present|show} new sketches next week.
您的订单已发货。 || 您好，您的订单已经发出了。如有其他问题，请随时联系我们。
商品可以在30天内退货。 || 商品支持三十天内退货。
退款将在3个工作日内退回您的账户。 || 退款会在三个工作日内退还到您的账号。
请{点击|单击}页面上的按钮{重置|重设}密码。
订单满99元{免运费|包邮}。
我们{保證|保证}七天內{發貨|发货}。
我们支持{微信和支付宝|支付宝和微信}付款。
明天快递员会上门取件。 || 快递员明天会上门取件。
快递员取走了包裹。 || 包裹被快递员取走了。
全年收入{约2140万|21,412,300}元。
Su pedido ha sido enviado.{| Si tiene alguna pregunta, no dude en contactarnos.}
Votre commande a été expédiée.{| N'hésitez pas à nous contacter si vous avez d'autres questions.}
Ihre Bestellung wurde versendet.{| Zögern Sie nicht, uns zu kontaktieren, wenn Sie weitere Fragen haben.}
Seu pedido foi enviado.{| Se tiver alguma dúvida, não hesite em entrar em contato conosco.}
O reembolso é feito {no|em um} prazo de cinco dias.
Ваш заказ отправлен.{| Если у вас возникнут вопросы, не стесняйтесь обращаться к нам.}
ご注文の商品を発送しました。{|ご不明な点がございましたら、お気軽にお問い合わせください。}
주문하신 상품이 발송되었습니다.{| 궁금한 점이 있으시면 언제든지 문의해 주세요.}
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
{Tracking|Monitoring} of the replacement parcel starts after the courier scans it.
{Check|Inspect} the power cable on the back of the router for damage.
How To Reset Your Home Router Password {Safely|Today And Safely}
{One|A} replacement battery for order 17 was sent{| with the 2 cables}.
Lock the front door{|, lock the garage} and unlock the office window.
{Total:30|Total: 30} parcels
课程时长{一个半小时|90分钟}。
合同将于3月14{日|号}到期。
营业时间是{14点-18点|14点到18点}。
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

UNRELATED = read_pairs("""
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
