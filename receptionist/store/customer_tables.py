"""What a customer's record said before it was edited or merged."""

from sqlmodel import Field, SQLModel


class FormerDetails(SQLModel, table=True):
    """Kept so that a merge loses nothing, and an erasure finds what was said under an old name or number."""

    __tablename__ = "former_details"

    id: int | None = Field(default=None, primary_key=True)
    customer_id: str = Field(index=True)
    name: str
    phone: str | None = None
    email: str | None = None
    wrong_phone: str | None = None  # it was on file by mistake, so it is a stranger's
