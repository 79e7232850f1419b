"""How the webhook's deliveries are going. It cannot be set up from here."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from appliance.store import outbox
from appliance.store.sql import LAST_ID
from appliance.web.api.common import TheStation

MOST_LISTED = 200

router = APIRouter(prefix="/webhook", tags=["webhook"])


class WebhookState(BaseModel):
    receiver: str | None = Field(description="Its host and port. Null while the webhook is off.")
    waiting: int
    deliveries: list[outbox.Delivery] = Field(description="The sample's, or else those that wait. Oldest first.")


@router.get("")
def state(station: TheStation, sample: Annotated[int | None, Query(ge=0, le=LAST_ID)] = None) -> WebhookState:
    webhook = station.courier.webhook
    with station.reading() as db:
        return WebhookState(
            receiver=webhook.receiver if webhook else None,
            waiting=outbox.count_waiting(db),
            deliveries=outbox.listed(db, sample, MOST_LISTED),
        )


@router.post("/retry")
def retry(station: TheStation) -> WebhookState:
    """Tries all that wait now, rather than when they are due."""
    station.monitor.messenger.hurry()
    with station.writer.transaction() as db:
        outbox.make_all_due(db)
    return state(station)
