"""What this process counts. The registry is our own, and is shared by all apps in the process."""

from collections.abc import Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

PROCESS = CollectorRegistry()
ProcessCollector(registry=PROCESS)

_SECONDS = (0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10)

REPLY_SECONDS = Histogram(
    "receptionist_reply_seconds",
    "How long callers wait. In stream mode, the stage reply is end_of_turn + agent + voice, and recognition runs "
    "within the first. In gather mode, it is the whole webhook.",
    ("mode", "stage"),
    buckets=_SECONDS,
    registry=PROCESS,
)
LIVE_STREAMS = Gauge("receptionist_live_streams", "Audio streams that this process carries.", registry=PROCESS)
SIP_UP = Gauge(
    "receptionist_sip_up", "Whether the trunk listens, or the extension is registered.", ("kind",), registry=PROCESS
)
SIP_CALLS = Counter(
    "receptionist_sip_calls",
    "SIP calls, by where they went first: receptionist, staff, busy, blocked, turned_away, not_allowed or stopping.",
    ("result",),
    registry=PROCESS,
)
SIP_LIVE_CALLS = Gauge(
    "receptionist_sip_live_calls",
    "SIP calls under way: in from callers, out to staff.",
    ("direction",),
    registry=PROCESS,
)
FAILURES = Counter("receptionist_failures", "Faults while serving a caller.", ("place",), registry=PROCESS)
MODEL_REQUESTS = Counter(
    "receptionist_model_requests",
    "Requests to language models: answered, or failed, which includes too late.",
    ("provider", "result"),
    registry=PROCESS,
)
MODEL_SECONDS = Histogram(
    "receptionist_model_seconds", "How long models take to answer.", ("provider",), buckets=_SECONDS, registry=PROCESS
)


def note_reply(mode: str, stages: Mapping[str, float]) -> None:
    for stage, seconds in stages.items():
        REPLY_SECONDS.labels(mode, stage).observe(seconds)


def note_model_request(model: str, answered: bool) -> None:
    MODEL_REQUESTS.labels(provider_of(model), "answered" if answered else "failed").inc()


def provider_of(model: str) -> str:
    """Models are no label, since the dashboard lets staff type any name."""
    return model.partition(":")[0]
