"""Finding experts by English, Chinese or pinyin."""

import re
import unicodedata
from functools import lru_cache

from anyascii import anyascii

from dsh_atelier.base.text import Text
from dsh_atelier.experts.cards import Look

_CATEGORIES = {
    "01-ProductDesign": Text("Product and design", "产品设计"),
    "02-Engineering": Text("Engineering", "技术工程"),
    "03-GameSpatial": Text("Games and spatial", "游戏空间"),
    "04-DataAI": Text("Data and AI", "数据智能"),
    "05-MarketingGrowth": Text("Marketing and growth", "营销增长"),
    "06-ContentCreative": Text("Content and creative", "内容创作"),
    "07-SalesCommerce": Text("Sales and commerce", "销售商务"),
    "08-FinanceInvestment": Text("Finance and investment", "金融投资"),
    "09-OperationsHR": Text("Operations and HR", "运营人力"),
    "10-ProjectQuality": Text("Projects and quality", "项目质量"),
    "11-SecurityCompliance": Text("Security and compliance", "安全合规"),
    "12-IndustryConsultant": Text("Industry consulting", "行业顾问"),
    "13-TencentZone": Text("Tencent zone", "腾讯专区"),
}
# anyascii knows one reading per character. These words, common in job titles, have another.
_READINGS = {
    "行业": "HangYe",
    "银行": "YinHang",
    "投行": "TouHang",
    "行情": "HangQing",
    "会计": "KuaiJi",
    "财会": "CaiKuai",
    "音乐": "YinYue",
    "重构": "ChongGou",
    "调试": "TiaoShi",
    "调优": "TiaoYou",
    "协调": "XieTiao",
    "校对": "JiaoDui",
    "传记": "ZhuanJi",
    "长文": "ChangWen",
    "长篇": "ChangPian",
    "差旅": "ChaiLv",
    "角色": "JueSe",
    "地": "Di",
    "率": "Lv",
    "律": "Lv",
    "旅": "Lv",
    "绿": "Lv",
    "女": "Nv",
}
_OTHER_READING = re.compile("|".join(_READINGS))


def category_name(category: str) -> Text:
    return _CATEGORIES.get(category, Text(category, category))


def rank(query: str, expert_id: str, look: Look, package: str = "") -> int | None:
    """None unless every word of the query is found; 0 when all are in a name, 1 otherwise."""
    words = _fold(query).split()
    names = _spellings(expert_id, look.title, look.nickname)
    if all(word in names for word in words):
        return 0
    rest = _spellings(package, look.team, category_name(look.category), *look.tags)
    everything = f"{names} {rest} {_fold(look.description.en)} {_fold(look.description.zh)}"
    return 1 if all(word in everything for word in words) else None


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(maxsize=20_000)
def _spellings(plain: str, *texts: Text | None) -> str:
    """As written, in pinyin, and by the pinyin's initials."""
    written = " ".join([plain, *(side for text in texts if text for side in (text.en, text.zh))])
    foreign = " ".join(word for word in written.split() if not word.isascii())
    spelt = [anyascii(foreign), anyascii(_OTHER_READING.sub(lambda match: _READINGS[match[0]], foreign))]
    return _fold(" ".join([written, *spelt, *(re.sub("[a-z]", "", pinyin) for pinyin in spelt)]))
