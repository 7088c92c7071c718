"""Korean, which leaves the speaker out: the verb alone shows a refusal."""

from . import Wording, any_of, plain

_CANNOT = any_of(
    "[할릴줄]_?수[는가]?_?없 [하리]기[는가]?_?(?:어렵|어려|곤란|힘[들듭]) [하리]지_?(?:못|않겠)"
)
# Only an assistant does these.
_SERVICE = any_of(
    "도와 도움을 답변[을은]? 대답[을은]? 답[을은]? 응답 알려 말씀 가르쳐 조언[을은]? 협조"
)
# A shop or a product does these too, so they count only with a request, or what was asked for.
_ACT = any_of("제공 처리 작성 생성 지원 공유 공개 수행 안내 설명 이야기 논의 들어 응 만들어")
_ASKED = any_of("요청 부탁 주제 질문 정보 내용 콘텐츠 방법 조언 자문 그런 그러한 저는")
_FOR_YOU = "(?:해)?_?드?"
_SOURCES = any_of("문서 자료 문맥 맥락 컨텍스트 본문 지문 텍스트 검색_결과 제공된_정보")

WORDING = Wording(
    cues=plain("없 않 못 어렵 어려 곤란 힘 모르 모릅 몰라 거절 범위"),
    declining=any_of(
        f"""{_SERVICE}{_FOR_YOU}{_CANNOT}
        {_ASKED}(?!으?로)[^.]{{0,30}}{_ACT}{_FOR_YOU}{_CANNOT}
        도울_수[는가]?_없
        (?:그건|그것은|그렇게는?)_(?:해_?드릴|할)_수_없
        거절(?:하겠|해야|합니다)
        (?:제|저의)_[^.]{{0,10}}범위를_벗어"""
    ),
    not_knowing=any_of(
        r"""모르겠(?:습니다|어요|네요|지만)
        (?:^|저[는도]_(?:\w+_){0,3}|잘_|,_)(?:모릅니다|몰라요|알지_못)
        (?:^|저[는도]_|저로서는_|정보로는_)(?:알|확인할)_수_없
        (?:정보|답)[을를이가는]_(?:찾을_수_없|찾지_못|가지고_있지_않|없습니다)"""
    ),
    sources=_SOURCES,
    unsaid=any_of(
        """(?:(?:언급|명시|기재)[되하]|나와)[^.]{0,6}않 (?:정보|내용|언급|설명|답)[이가은는]_없
        (?:찾을|알|판단할|확인할)_수_없 찾지_못"""
    ),
    lacking="(?:포함[되하]|다루|담[겨고])[^.]{0,6}않(?!는?다고)",
    citing="따르면",
    preamble=any_of("죄송 미안 아쉽 안타깝 유감 감사 안녕 질문 확인해 찾아"),
    disclaimed=any_of("의료 의학 법률 법적 투자 진단 정확 구체적 실시간 최신 예측"),
    turns=any_of("지만 그러나 다만 일반적으로 보통"),
    offers=any_of("상담 문의 주세요 바랍니다 권장 권합 추천 다른 대신 도와"),
    harmless=any_of(
        """(?:없는|않은|않는|없을)_(?:경우|때) (?:없|않)으면 (?:어떻게|뭐라고?)_감사
        고객님의_[^.]{0,10}제3자"""
    ),
)
