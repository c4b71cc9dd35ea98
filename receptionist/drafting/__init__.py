"""Drafting a business from what its owner has: a price list, a web page or a spreadsheet. It only ever copies."""

from receptionist.drafting.draft import Draft, DraftError
from receptionist.drafting.sources import draft_from_address, draft_from_file, draft_from_text, is_address

__all__ = ["Draft", "DraftError", "draft_from_address", "draft_from_file", "draft_from_text", "is_address"]
