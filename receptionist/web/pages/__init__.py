"""The pages. A `PageDep` or an `OwnerPageDep` checks the login; a `LinkDep` opens a booking by its token."""

from fastapi import APIRouter

from receptionist.web.pages import (
    assistant,
    blocks,
    bookings,
    calendar,
    calendar_feeds,
    calls,
    class_sessions,
    customer_page,
    customers,
    free_times,
    import_export,
    inbox,
    live_updates,
    login,
    new_booking,
    online_booking,
    online_options,
    outside_calendar_google,
    outside_calendars,
    overview,
    recalls,
    settings,
    someone_out,
    texts,
    try_it,
    undo,
    users,
    voice_samples,
    waitlist,
)

router = APIRouter(include_in_schema=False)
router.include_router(login.router)
router.include_router(live_updates.router)
router.include_router(users.router)
router.include_router(inbox.router)
router.include_router(assistant.router)
router.include_router(waitlist.router)
router.include_router(settings.router)
router.include_router(voice_samples.router)
router.include_router(try_it.router)
router.include_router(customers.router)
router.include_router(recalls.router)
router.include_router(calls.router)
router.include_router(overview.router)
router.include_router(calendar.router)
router.include_router(undo.router)
router.include_router(someone_out.router)
router.include_router(free_times.router)
router.include_router(new_booking.router)  # ahead of /bookings/{booking_id}
router.include_router(bookings.router)
router.include_router(class_sessions.router)
router.include_router(blocks.router)
router.include_router(import_export.router)
router.include_router(calendar_feeds.router)
router.include_router(outside_calendar_google.router)
router.include_router(outside_calendars.router)
router.include_router(texts.router)
router.include_router(customer_page.router)
router.include_router(online_booking.router)
router.include_router(online_options.router)
