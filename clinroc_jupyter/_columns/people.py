"""What people's names, addresses and personal numbers look like, one cell at a time."""

import re
import unicodedata

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁"
    "任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃"
    "武戴莫孔向汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮柯"
    "纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤穆卓古吉缪简车项连"
    "褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂佟臧闵苟邬卞姬仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩佘池查麻苑"
    "迟邝欧司诸上張劉陳楊黃趙吳孫馬羅鄭謝許韓馮鄧蕭蔣葉蘇呂盧鍾譚陸賴洪"
)
_CHINESE = re.compile(rf"[{_SURNAMES}] ?[一-鿿*]{{1,3}}[0-9]?|[一-鿿]{{2,6}}[·•][一-鿿·•]{{2,12}}")
# Findings and places that begin as a surname does: 高血压, 白血病, 黄疸, 江苏省.
_NO_GIVEN_NAME = re.compile(r".+(?:[癌瘤炎病症疸压型期级组性危度色科院省市县区族术药]|分化|回声)")
_WORD = r"[^\W\d_]+(?:['’-][^\W\d_]+)*\.?"
_WORDS = re.compile(rf"{_WORD}(?:(?:, ?|[ ^_.]){_WORD}){{0,3}}(?: ?[0-9]{{1,3}})?")
_COMMON = re.compile(
    r"\b(?:james|john|robert|michael|william|david|richard|joseph|thomas|charles|daniel|matthew"
    r"|anthony|mark|paul|steven|andrew|kenneth|george|edward|brian|kevin|peter|henry|jack|oliver"
    r"|harry|samuel|frank|tom|bob|adam|ben|carl|eric|ian|jose|juan|carlos|luis|ahmed|ali|omar"
    r"|mohammed|muhammad|mary|patricia|jennifer|linda|elizabeth|barbara|susan|jessica|sarah|karen"
    r"|nancy|lisa|margaret|betty|sandra|emily|emma|olivia|sophia|anna|ann|anne|alice|jane|helen"
    r"|laura|maria|grace|carol|ruth|amy|julia|kate|lucy|eve|fatima|priya|smith|johnson|williams"
    r"|jones|garcia|miller|davis|davies|rodriguez|martinez|hernandez|lopez|gonzalez|wilson"
    r"|anderson|taylor|moore|jackson|martin|lee|thompson|harris|clark|lewis|robinson|walker|allen"
    r"|wright|scott|hill|adams|baker|evans|roberts|murphy|kelly|patel|singh|kumar|khan|kim|nguyen"
    r"|wang|li|zhang|liu|chen|yang|huang|zhao|wu|zhou|xu|sun|ma|zhu|hu|guo|he|gao|lin|luo|zheng"
    r"|liang|xie|song|tang|han|feng|deng|cao|peng|wong|chan)\b"
)
_CONTACT = re.compile(
    r"[^@\s]{1,64}@[^@\s]+\.[a-z]{2,}"
    r"|(?<![0-9.])(?:"
    r"[1-9][0-9]{5}(?:19|20)[0-9]{2}[01][0-9][0-3][0-9][0-9]{3}[0-9x]"  # Chinese identity card
    r"|1[3-9][0-9][ -]?[0-9*]{4}[ -]?[0-9]{4}|0[0-9]{2,4}[ -][0-9]{6,8}"  # China and Britain
    r"|[0-9]{3}-[0-9]{2}-[0-9]{4}"  # social security
    r"|[0-9]{3}(?:\) ?|[ .-])[0-9]{3,4}[ .-][0-9]{4}"  # American phones, NHS numbers
    r")(?![0-9])|^\+[0-9]{1,3}[ (-][0-9 ()-]{7,}$",
    re.I,
)
_ADDRESS = re.compile(
    r"[路街巷弄道村].{0,12}[0-9一二三四五六七八九十]+[号组]|[0-9]+(?:号楼|[栋幢室]|单元)|[镇乡].{1,6}村|小区"
    r"|[0-9]+[a-z]?,? .{2,40}\b(?:street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way"
    r"|court|close|place|terrace|crescent)\b",
    re.I,
)


def is_contact(text: str) -> bool:
    """Whether it holds an e-mail address, a telephone number or a national identity number."""
    return _CONTACT.search(text) is not None


def is_address(text: str) -> bool:
    return _ADDRESS.search(text) is not None


def is_common_name(text: str) -> bool:
    """Whether it is written as a name, and has a common surname or given name."""
    if _CHINESE.fullmatch(text):
        return not _NO_GIVEN_NAME.fullmatch(text)
    return bool(_WORDS.fullmatch(text) and _COMMON.search(text.lower().replace("_", " ")))


def is_written_as_name(text: str) -> bool:
    """Two to four words with capitals, as ``Ngozi Okafor`` has, and ``Lung Cancer`` too."""
    words = re.split(r"[ ,^]+", text)
    capitals = all(unicodedata.category(word[0]) == "Lu" for word in (words[0], words[-1]) if word)
    return len(words) > 1 and capitals and _WORDS.fullmatch(text) is not None
