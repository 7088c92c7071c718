"""What the property tests of several checks draw from."""

from hypothesis import strategies as st

# Any text but one with a mark of reasoning or an escape, which the checks do not read as it is.
plain_text = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="<[◁\\"))
