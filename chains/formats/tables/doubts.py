"""Slips in a table that only the sums of its rows would show, and that rescaling would hide."""

import re

from chains.errors import InputError
from chains.formats.listing import Listing


def refuse_doubts(listing: Listing, separator: str) -> None:
    _refuse_thousands(listing, separator)
    for i, remark in listing.remarks.items():
        if "spelt" in remark:
            raise InputError(f"state {listing.states[i]}{remark}: give one state one name, or two states unlike names.")


def _refuse_thousands(listing: Listing, separator: str) -> None:
    """Refuse 1,234 and 1.234 where no other number shows whether the mark is a decimal point."""
    for mark in "," if separator in (",", "") else ",.":
        marked, grouped = [text for text in listing.texts if mark in text], re.compile(rf"[1-9]\d?\d?\{mark}\d\d\d")
        if marked and all(map(grouped.fullmatch, marked)) and listing.line:
            line = listing.line(int((listing.codes == listing.texts.index(marked[0])).argmax()))
            raise InputError(
                f"line {line}: {marked[0]} could be a decimal, or {marked[0].replace(mark, '')}. "
                "Write it without a thousands separator, or with one more decimal place."
            )
