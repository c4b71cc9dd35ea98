"""A telephone carrier and its callers on loopback, for the demo, the tests and the benchmarks."""

from receptionist.simulator.caller import Keys, Script, converse
from receptionist.simulator.carrier import Carrier
from receptionist.simulator.line import Line
from receptionist.simulator.messages import Fault, Message, Outage
from receptionist.simulator.phone_call import Heard, PhoneCall, Staff
from receptionist.simulator.server import ServerError, ServerProcess
from receptionist.simulator.tunnel import Account, CarrierError

__all__ = [
    "Account",
    "Carrier",
    "CarrierError",
    "Fault",
    "Heard",
    "Keys",
    "Line",
    "Message",
    "Outage",
    "PhoneCall",
    "Script",
    "ServerError",
    "ServerProcess",
    "Staff",
    "converse",
]
