"""Korean: enough to read its negations and courtesies."""

from .layout import WordList

WORDS = WordList(
    function_words="""
        은 는 이 가 을 를 의 에 다 서 로 으 과 와 도 니 습 합 됩 입 요 세 시 하 해 되 었 았 했 있
        면 주 지 수
    """,
    negations="않 안 못 없 불가 아니 아닙 아닌 마세요 마십시오",
    set_phrases="안녕 안내 안전 안정 안심 동안 보안 방안 제안 불안 미안 잘못",
    courtesy_cues="감사 언제든 궁금 문의 질문 바랍 주저하지마세요",
    courtesy_words="""
        알 려 드 리 겠 거 나 필 부 탁 언 제 좋 루 추 른 더 한 신 점 사항 연락 말씀 도움 길 기 편
        게 용 셔
    """,
    near_synonyms="""
        please: 주저하지마세요 주저하지말고
    """,
)
