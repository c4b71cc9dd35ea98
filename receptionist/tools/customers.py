"""Finding the customer behind a booking, or adding them."""

from sqlalchemy import func
from sqlmodel import col, select

from receptionist.business.parts import Language
from receptionist.store import customers
from receptionist.store.name_search import fold
from receptionist.store.tables import Customer
from receptionist.tools.context import E164, Arguments, Email, PersonName, ToolContext


class CustomerDetails(Arguments):
    name: PersonName
    phone: E164 | None = None
    email: Email | None = None
    name_unsure: bool = False  # staff are asked to check it
    new_owner: bool = False  # the caller said that we greeted them by the wrong name
    dependant: bool = False  # the phone belongs to whoever booked for them
    language: Language | None = None  # in which they booked


def find_customer(context: ToolContext, details: CustomerDetails) -> Customer | None:
    """The same name on the same number. A number's own caller may give just the first name."""
    if details.phone is None:
        if context.actor.is_customer:
            return None
        same = select(Customer).where(
            func.lower(Customer.name) == func.lower(details.name),
            col(Customer.phone).is_(None),
            col(Customer.email).is_not_distinct_from(details.email),
        )
        return context.work.session.exec(same).first()
    name = fold(details.name)
    sharing = customers.customers_on(context.work, details.phone)
    matches = [customer for customer in sharing if fold(customer.name) == name]
    if not matches and details.phone == context.actor.phone:
        matches = [customer for customer in sharing if fold(customer.name).split()[:1] == [name]]
        return matches[0] if len(matches) == 1 else None
    return matches[0] if matches else None


def ensure_customer(context: ToolContext, details: CustomerDetails) -> Customer:
    """Someone who only spoke a number changes nothing about a customer who is on file under it."""
    proven = not context.actor.is_customer or details.phone == context.actor.phone
    owns_phone = proven and not details.dependant and not details.name_unsure
    customer = find_customer(context, details)
    if (
        owns_phone
        and details.phone
        and (owner := customers.owner_of(context.work, details.phone))
        and owner != customer
    ):
        owner.owns_phone, owns_phone = not details.new_owner, details.new_owner
    if customer is None:
        customer = Customer(
            name=details.name,
            phone=details.phone,
            email=details.email,
            owns_phone=owns_phone,
            language=details.language,
            created_at=context.work.now,
        )
        context.work.session.add(customer)
    elif proven:
        customer.email = details.email or customer.email
        customer.language = details.language or customer.language
        customer.owns_phone = customer.owns_phone or owns_phone
    return customer
