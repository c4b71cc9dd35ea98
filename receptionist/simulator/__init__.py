"""A telephone carrier and its callers on loopback, for the demo, the tests and the benchmarks.

A caller: `call.say(text)`, `call.press("1")` and `call.stay_silent()`; `call.speak(text)` does not wait for the reply.
A whole call: `converse(call, {"name": ["Dana Reed"], "confirm": ["Yes."]})`, which answers by `asked`.
Staff at a transfer: `carrier.dial(..., staff=)` with one of `Staff`; then see `call.came_back` and `call.rejected`.
A bad line: `gaps_in_silence=True`, `call.lose_stream()`, `call.hang_up(send_stop=False)`, `call.repeat_last_webhook()`,
    and `Line` for noise.
Texts: `carrier.text(sender, body)` and `carrier.texts.wait_for(number)`.
Failed texts, on `carrier.texts`: `faults.append(Fault(429, 20429))`; `undeliverable[number] = 30006`;
    `outage = Outage(0.3, stall_seconds=1.5, unreported=0.5, seed=1)`;
    `reports_by_itself = False`, and then `report(message, "undelivered", 30007)`.
The account: `carrier.account_api` has `type`, `balance` and `number`. `carrier.restrictions` has `profiles`,
    `callable_countries`, `service`, `toll_free_verifications`, `add_alert(...)` and `forbidden`.
A proxy's 502: `carrier.tunnel.proxy_fails = lambda path: ...`. A crash: `server.kill()` and `server.start()`.
"""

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
