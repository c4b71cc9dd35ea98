"""A phone receptionist that a small business runs itself."""
