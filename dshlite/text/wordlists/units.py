"""Units, by what they measure and their size in its smallest one. Data only.

A word is read as a unit only next to a number. The first spelling names the unit.
"""

UNITS = """
time 0.001 millisecond ms 毫秒
time 1 second sec s 秒 秒钟
time 60 minute min 分钟
time 3600 hour hr h 小时 个小时 钟头
time 86400 day calendar_day 天 日 自然日 个自然日
time 604800 week wk 周 星期 个星期
workdays 1 business_day working_day work_day workday 工作日 个工作日
months 1 month mo 个月
months 12 year yr 年 岁 周岁
length 1 millimetre millimeter mm 毫米
length 10 centimetre centimeter cm 厘米 公分
length 1000 metre meter m 米
length 1000000 kilometre kilometer km 公里 千米
length 25.4 inch 英寸 寸
length 304.8 foot ft 英尺
length 1609344 mile mi 英里
speed 1 kph kmh
speed 1.609344 mph
mass 0.001 microgram mcg μg 微克
mass 1 milligram mg 毫克
mass 1000 gram g 克
mass 500000 斤
mass 1000000 kilogram kilo kg 公斤 千克
mass 1000000000 tonne ton 吨
mass 28349.523125 ounce oz 盎司
mass 453592.37 pound lb lbs 磅
volume 1 millilitre milliliter ml 毫升
volume 1000 litre liter l 升
volume 3785.411784 gallon gal 加仑
volume 5 teaspoon tsp
volume 15 tablespoon tbsp
data 1 byte 字节
data 1000 kilobyte kb
data 1000000 megabyte mb 兆
data 1000000000 gigabyte gb
data 1000000000000 terabyte tb
bandwidth 1 kbps
bandwidth 1000 mbps
bandwidth 1000000 gbps
frequency 1 hertz hz
frequency 1000 khz
frequency 1000000 mhz
frequency 1000000000 ghz
power 1 watt w 瓦
power 1000 kilowatt kw 千瓦
voltage 1 volt v 伏
charge 1 mah 毫安时
celsius 1 celsius °c degree_celsius degree_c 摄氏度
fahrenheit 1 fahrenheit °f degree_fahrenheit degree_f 华氏度
share 1 percent
share 0.01 basis_point 个基点
discount 1 折
multiple 1 倍
dollar 1 cent 美分
dollar 100 dollar buck
euro 1 euro
yuan 0.1 角 毛
yuan 1 yuan 元 块 块钱
yen 1 yen
rupee 1 rupee
hkd 1 hkd
"""

IMPERIAL = ("inch", "foot", "mile", "mph", "ounce", "pound", "gallon", "fahrenheit")
# These may stand before their number.
CURRENCIES = ("dollar", "euro", "pound", "yuan", "yen", "rupee", "hkd")
