"""English words that say whether a full stop ends a sentence. All are in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Something always follows these.
LEADING = _words(
    "mr mrs ms mx messrs dr prof rev hon fr capt col gen lt sgt cpl maj adm cmdr gov sen rep "
    "pres supt mt mme mlle e.g i.e eg ie cf vs v viz approx ca esp incl excl attn a.k.a"
)

# Abbreviations before a number ("No. 5", "Jan. 3"), and often plain words otherwise ("No. Sorry").
BEFORE_NUMBER = _words(
    "no nos n° nº nr p pp fig figs vol vols ch chap sec sect art para eq ref ver ed ex ext tel "
    "op rm apt ste est min max avg rs pt jan feb mar apr jun jul aug sep sept oct nov dec"
)

# These stand both inside a sentence and at its end.
ANYWHERE = _words(
    "etc al co corp inc ltd llc plc bros jr sr esq phd st ave blvd rd hwy dept univ assn govt "
    "intl natl misc ft lb lbs oz tsp tbsp hr hrs mins yr yrs mo sq qty pcs pkg acct appt resp "
    "mon tue tues wed thu thur thurs fri jan feb apr jun jul aug sep sept oct nov dec calif"
)

# After an abbreviation, a capital on one of these marks a new sentence and not a name.
OPENERS = _words(
    "a an the this that these those there here i you he she it we they my your his her its our "
    "their what when where which who why how and but or so yet if as at in on for to from with "
    "by after before while although though because since however also then now today still "
    "otherwise meanwhile therefore instead additionally finally unfortunately is are was were do "
    "does did can could would should have has had don let please thanks thank see call contact "
    "bring use try make check note each every all any some many most both no not yes one once"
)

# A single letter after one of these is a label ("plan B.") and not an initial.
LABELLED = _words("plan option vitamin grade type class section appendix choice is gate size")
