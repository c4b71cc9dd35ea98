"""Whether the caller seems to have more to say. A recogniser invents full stops, so they count for nothing."""

import re

from receptionist.language.en.text import clauses, phrases, plain
from receptionist.language.meaning import Asked

_HESITATES = re.compile(r"(?i)(?:\.\.\.|[,-]|(?<![\w-])(?:u+m+|u+h+|(?<=, )(?:ah|well)|er+m*|h+m+)[.?!]*)$")
_DANGLES = phrases(
    # A small word is stressed before a pause, and a recogniser then writes "too", "arm" or "in May".
    r"(?:hoping|like|want|wanted|need|trying|going) (?:too|two|2)$|^(?:it is|lets|let us|its) (?:arm|on|am|um)$",
    r"from (?:\w+ ){1,3}too$|(?:or|and) maybe$|on behalf$|let (?:me|us) just$",
    r"(?<!what )(?<!as )(?<!like )i (?:said|meant)$",
    r"(?<!the )\d\d?(?:st|nd|rd|th) (?:in|and) (?:may|they|thee|me|v|b)$",
    r"(?:and|or|but|because|if|the|an|my|our|your|at|for|with|to|of|from|about|around|between|after|before|until|by)$",
    r"(?:on|next|a|under|than|maybe \w+ or|actually|dot|double|triple|as in|with dr|mister|also|either|like|in"
    r"|this coming)$",
    r"(?:half|quarter|twenty|ten|five) (?:past|to|after)$|(?:^|at |a )(?:half|quarter)$"
    r"|^(?:so|well|i|this|it is just)$",
    r"(?:name|number|email|address|reference|this|surname) is$"
    r"|(?:i|we) (?:would|was|just|need|want|have|was wondering)$",
    r"(?:can|could|may|do|would|are) (?:i|you|we)(?: get| have| do| please)?$|i mean$|(?:yes|yeah|no|hi|and) (?:i|so)$",
    r"(?:hi|hello|and|so) (?:i am|it is)$|(?:lets|let us) (?:say|do|try|see)$|make (?:that|it a)$"
    r"|(?:about|for|on) this$",
    # A subject that has no verb yet, or a verb that has no object.
    r"(?:and|but|so|because|if|that|when|think|then|since|well) (?:i|we|he|she|they)(?: am| are| is| was| will| have)?$"
    r"|(?:whether|except|although|unless|since|every|some|into|without|their|its|which is|who is"
    r"|spelled|spelt|mrs|miss|doctor|towards)$",
    r"(?:to|could|can|i|we|you|would|will|please) (?:get|make|bring|ask|put|give|set up|find out|wondering|wanted)$"
    r"|(?:am|was|just|were) (?:wondering|calling|hoping|thinking|looking|trying)$|(?:is|are) there(?: any)?$",
    r"^(?:\w+ ){0,2}(?:can|could|would) you (?:please )?(?:tell me|let me know)(?: how much| how long)?$"
    r"|(?<!think )(?<!hope )(?<!guess )(?<!believe )(?<!suppose )(?<!or )(?<!do )(?<!say )(?<!much )(?<!is )so$"
    r"|any chance that(?: \w+)?$|do you(?: guys)? (?:do|have|offer|take|know)$"
    r"|(?:you have|you had|got) (?:any|anything)$(?<!do you have anything)|(?:needs|wants|has|had|got|been)$",
    r"(?:sure|yes|yeah|okay|oh|well) (?:it|that) is$(?<!yes it is)(?<!yeah it is)(?<!yes that is)"
    r"|(?:my|his|her) \w+ is$"
    r"|(?:last|first) name$(?<!my last name)(?<!my first name)(?<!the last name)(?<!the first name)"
    r"|the (?:thing|problem|trouble|reason) is$|let (?:me|us) (?:think|see|check|look)$",
)
_COMPLETE = phrases(
    r"(?:hold|hang|go|carry|come|later|moving|put \w+) on$|(?:come|coming|me|us|him|her|get|walk|am|it|be|is \w+) in$",
    r"(?:day|week|one|as|like) (?:after|before|next)$|(?:love|have|happy|not want|not need) to$"
    r"|(?:you|would you) like$",
    r"(?:what|who|where|which) ~ (?:for|with|at|from|about|in|on|to|like|under)$"
    r"|(?:asked|looking|hoping) for$(?<!am looking for)(?<!was looking for)(?<!was hoping for)",
    r"(?:yes|yeah|sure) i (?:would|have)$|^i would$|i can make that$"
    r"|(?:what|all|everything|one) i (?:need(?:ed)?|want(?:ed)?|would like)$|^either$",
    r"(?:what|whatever|soonest|earliest|latest|all) (?:have you|you have|you) got$",
    r"(?:how|who|where|what) (?:are|do) you(?: do| have)?$|what can you do$"
    r"|(?<!yes )(?<!yeah )(?<!no )(?<!but )(?<!well )(?<=\w )actually$|that it is in$|i (?:also|really) like$",
)
# A question or a relative clause may end on a preposition or a bare verb: "what number can I reach you at?"
_STRANDED = phrases(
    r"(?:what|which|who|where) (?!about|time$)(?:\w+ ){3,12}(?:until|for|with|at|from|about|in|on|to"
    r"|under)$(?<!you have for)(?<!you have on)(?<!you have at)(?<!you have in)",
    r"(?:the|all) (?:\w+ ){1,3}i (?:need|want|have|would like)$|not to$|calling (?:from|on)$"
    r"|(?:can|could|do) (?:\w+ ){3,12}also$",
)


def trails_off(text: str, asked: Asked) -> bool:
    if _HESITATES.search(text) and not re.search(r"(?i)\b(?:mm|uh|um)[- ]?(?:hm+|uh)\W*$", text):
        return True
    words = plain(" ".join(clauses(text)[-2:]))
    if _STRANDED.search(plain(" ".join(clauses(text)[-1:]))):
        return False
    if asked in (Asked.NAME, Asked.SPELL_NAME) and re.fullmatch(r"(?:[a-z] )?[a-z]|it is|i am|that is", words):
        return True
    if asked == Asked.NAME and re.search(
        r"\w (?:van|von|de|de la|del|der|di|bin|saint)$|^(?:my )?last names? (?:is )?\w+$", words
    ):
        return True
    if asked == Asked.EMAIL and re.search(r"\b(?:at|dot) \w+$", words) and not re.search(r"\bdot \w{2,3}$", words):
        return True
    if asked in (Asked.PHONE, Asked.REFERENCE, Asked.EMAIL) and re.search(r"\b(?:it|that) is$", words):
        return True
    return bool(_DANGLES.search(words)) and not _COMPLETE.search(words)
