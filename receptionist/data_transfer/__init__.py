"""Moving in and out: CSV import and export, and calendar feeds."""
