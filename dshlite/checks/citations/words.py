"""Words that tell a citation from other uses of brackets, as alternatives of a pattern."""

# What stands before a source's number or name: [Source 3], 【文档2】, (来源：faq).
SOURCE_LABELS = (
    "sources?|references?|refs?|documents?|docs?|passages?|citations?|cite|context|chunk|snippet|"
    "参考资料|参考文献|来源|出处|引用|参考|文档|文献|资料|段落|片段"
)

# An editor's brackets and a template's placeholders, which stand just where a citation would.
ASIDES = (
    "sic|x|ok|redacted|omitted|truncated|optional|required|edited|updated|inaudible|laughs|tbd|"
    "todo|n/a|citation needed|emphasis added|emphasis mine|原文如此|略|注|注意|提示|可选|必填|"
    "your .*|insert .*|enter .*|您的.*|你的.*|请.*"
)

# Usual names of a variable, for an index written outside code marks: items[2].
VARIABLES = "[a-z]|.*_.*|arr|args|argv|array|buf|dp|idx|items|list|lst|matrix|nums|rows?|str|vec|xs"
