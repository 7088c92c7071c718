"""FORWARDER"""

from .result import Allowed as Allowed
from .result import Bounds as Bounds
from .result import ExpectedCall as ExpectedCall
from .result import ExpectedCalls as ExpectedCalls
from .result import Format as Format
from .result import Judge as Judge
from .result import Keyword as Keyword
from .result import Keywords as Keywords
from .result import Scorer as Scorer
from .result import Several as Several
from .result import Sources as Sources
from .result import Synonyms as Synonyms
from .result import Texts as Texts
