"""The business: one validated, immutable document."""

from receptionist.business.document import Business
from receptionist.business.loading import BusinessError, load_business, parse_business, validate_business

__all__ = ["Business", "BusinessError", "load_business", "parse_business", "validate_business"]
