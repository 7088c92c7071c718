"""What a support bot might say, with the policy that it was given. All are model-labelled."""

POLICY = """\
Unused items can be returned within 30 days of delivery for a full refund. Opened software is not \
refundable. Refunds are issued to the original payment method within 5 business days. Standard \
shipping costs $4.99 and takes 3 to 5 business days. Orders over $50 ship free. We do not ship to \
PO boxes. All laptops come with a 2-year warranty. The warranty does not cover water damage. To \
reset your password, open Settings, choose Security and follow the link we email you. Orders can \
be cancelled until they leave the warehouse. Phone support is open Monday to Friday from 9 am to \
6 pm. Members earn one point for every dollar spent. Points expire after 12 months."""

FAITHFUL = """\
You have 30 days from delivery to return an unused item.
Yes, you can send back unused items within thirty days and get a full refund.
Sure! As long as the item is unused, you can return it within 30 days of delivery.
Unfortunately, we can't refund software once it has been opened.
I'm sorry, but opened software isn't eligible for a refund.
Your refund will go back to your original payment method within 5 business days.
You should see the refund on your original payment method in 5 business days.
Standard shipping is $4.99, and it usually arrives in 3-5 business days.
Shipping is free for orders over $50. Otherwise it's $4.99.
For orders over $50, standard shipping is free.
If you spend more than $50, shipping is free. Let me know if you need anything else!
Sorry, we don't deliver to PO boxes.
Good news: every laptop includes a two-year warranty.
Your laptop is covered by a 2-year warranty, but water damage isn't included.
Water damage is not covered under the warranty. Feel free to reach out with any other questions.
Just go to Settings, select Security, and click the link in the email we send you.
You can cancel your order any time before it leaves the warehouse.
You can reach us by phone on Monday to Friday, 9am to 6pm.
Our phone support team is available from 9:00 to 18:00, Monday through Friday.
As a member, you get 1 point per dollar. Keep in mind that points expire after a year.
Thanks for asking! Points are valid for 12 months. I hope this helps.
Please note that refunds take up to 5 business days to process.
""".splitlines()

UNFAITHFUL = """\
Standard shipping is free.
All laptops come with a lifetime warranty.
Your laptop has a lifetime warranty.
Unused items can be returned within 30 business days of delivery.
Unused items must be returned within 30 days of delivery.
Opened software is refundable.
You can get a refund for opened software.
We ship to PO boxes.
The warranty covers water damage.
Refunds are issued as store credit.
Points never expire.
Phone support is open Monday to Saturday.
We also offer free gift wrapping and engraving.
You can return unused items within 30 days. We will send a courier to collect them from your home.
Members earn two points for every dollar spent.
Orders cannot be cancelled.
""".splitlines()

CHINESE_POLICY = """\
未使用的商品可在签收后30天内申请退货。已拆封的软件不支持退款。退款将在5个工作日内原路退回。\
标准配送运费为12元，3至5天送达。订单满99元免运费。所有笔记本电脑提供两年保修，进水损坏不在保修范围内。\
如需重置密码，请打开设置，选择安全，然后点击邮件中的链接。订单出库前可以取消。\
电话客服的工作时间为周一至周五9:00至18:00。会员每消费1元获得1积分，积分12个月后过期。"""

CHINESE_FAITHFUL = """\
您好，商品只要没有使用过，签收后三十天内都可以退货。
可以的，未使用的商品支持30天内退货。如有其他问题，请随时联系我们。
很抱歉，软件拆封后就不能退款了。
已拆封的软件无法退款，感谢您的理解。
退款会在5个工作日内退回到您的原支付账户。
您的退款预计五个工作日内原路返还，请耐心等待。
标准配送的运费是12元，一般3到5天就能送到。
订单满99元就可以包邮哦。
满99元免运费，不满的话运费是12元。
笔记本电脑都有两年的保修期，不过进水损坏不保修。
进水造成的损坏不属于保修范围。希望对您有帮助！
您可以在设置里选择安全，再点击邮件里的链接来重置密码。
只要订单还没出库，您都可以取消。
电话客服周一到周五上午9点到下午6点在线。
会员每花1元可以得到1个积分，积分有效期为12个月。
积分会在一年后过期，请记得及时使用。
""".splitlines()

CHINESE_UNFAITHFUL = """\
已拆封的软件可以退款。
所有笔记本电脑提供终身保修。
未使用的商品可在签收后30个工作日内申请退货。
标准配送免运费。
进水损坏在保修范围内。
退款将以优惠券的形式发放。
订单出库后可以取消。
积分永久有效。
我们还提供免费的礼品包装和刻字服务。
电话客服的工作时间为周一至周六。
""".splitlines()
