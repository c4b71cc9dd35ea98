"""Everyday words, which are not taken for a name or for a mishearing of one."""

from receptionist.language.en.text import NUMBERS, TIME_WORDS, WEEKDAYS, vocabulary

ORDINARY = (
    WEEKDAYS
    | NUMBERS
    | TIME_WORDS
    | {f"{day}s" for day in WEEKDAYS}
    | vocabulary(
        """a able about absolutely actually afraid after afternoons again agent ago ahead all almost alone already
        also always am an and annoyed another answer any anyone anything anyway appointment appointments are around as
        ask asap at available away awesome back bad be because been before behind being below better between big
        birthday bit book booked booking bookings bot both boy bring broken business busy but by bye call called
        calling came can cancel cancelled care certainly change check cheers child children client close closed cold
        come coming computer confirm confused cool correct cost could course crazy curious currently customer date
        daughter day days definitely did different dinner do does doing done down due during each earlier earliest
        early either else email emergency enough even evenings ever every everyone everything exactly excuse far fast
        father feel few find fine finished flexible for forget forgot free friend from full get getting girl give glad
        go going gone goodbye got great guess guests guys had hair hang happy hard has have having he hear hello help
        her here hers hey hi him his hold home hoping hour hours how however huh human hungry hurry husband i idea if
        important in instead interested into is it its just keep kid kids kind know last late later latest leave let
        lets like likely listen look looking lost lot lunch make making manager many matter maybe me mean meant message
        mhm mind mine minute minutes mom moment more mornings most mother move much must my myself nah name named names
        need needed needs neither nervous never new next nice night no nobody none nope nor not nothing now number of
        off office oh okay old on once only open operator or other others our out over own pardon party patient people
        per perfect perhaps person phone place please possible possibly pregnant pretty private probably problem put
        question quick quite rather ready real really reason receptionist regarding regular repeat reschedule
        reservation reserve reserved return ridiculous right robot running said same say schedule sec see seeing send
        service set she should sick since sir slow slower so some someone something sometime son soon sorry sounds
        speak speaking spell spelled spelling spelt start still stop stuck stupid such suppose sure surname table take
        talk talking tell terrible text than thank thanks that the their them then there these they thing things think
        thinking this those though through till time times tired to together told too totally true try trying under
        understand unsure until up upset urgent us use used usual very visit wait waiting want wanted wants was way we
        weekday weekend weeks well went were what whatever when whenever where whether which while who whoever whole
        why wife with within without wondering work working works worried would wrong yeah year years yep yes yesterday
        yet you your yours yourself yup january february september october november december good
        damn fuck fucking shit cunt idiot hell crap parking price prices address insurance preference"""
    )
)
