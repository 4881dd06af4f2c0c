"""Lets one process at a time do a piece of work, and another take it over once that one has gone silent."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select, update

from rushes.store.catalog.database import Database
from rushes.store.catalog.schema import leases


@dataclass(frozen=True)
class Lease:
    name: str
    holder: str
    seconds: float  # for which it lasts after each renewal


def of_channel(channel: str) -> str:
    """Return the name of the lease for recording a channel."""
    return f"channel/{channel}"


def of_recording(video_id: str) -> str:
    """Return the name of the lease for recording a file or a call."""
    return f"recording/{video_id}"


def of_sealing(video_id: str) -> str:
    """Return the name of the lease for giving a recording its master."""
    return f"sealing/{video_id}"


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database

    def holders(self) -> dict[str, str]:
        """Return the holder of each lease that has not run out, by the lease's name."""
        with self._database.reading() as connection:
            query = select(leases.c.name, leases.c.holder).where(leases.c.until > self._database.now())
            return dict(connection.execute(query).all())

    def take(self, lease: Lease) -> bool:
        """Take a lease, unless another holder's has yet to run out. Return whether it is now held."""
        with self._database.writing(lease.name) as connection:
            return take(connection, lease, self._database.now())

    def renew(self, held: Collection[Lease]) -> set[Lease]:
        """Renew some leases, and return those that nobody else has taken."""
        if not held:
            return set()
        with self._database.writing(*(lease.name for lease in held)) as connection:
            return {lease for lease in held if renew(connection, lease, self._database.now())}

    def release(self, lease: Lease) -> None:
        with self._database.writing(lease.name) as connection:
            connection.execute(delete(leases).filter_by(name=lease.name, holder=lease.holder))


def take(connection: Connection, lease: Lease, now: float) -> bool:
    connection.execute(delete(leases).where(leases.c.name == lease.name, leases.c.until <= now))
    if connection.scalar(select(leases.c.holder).filter_by(name=lease.name)) is None:
        connection.execute(insert(leases).values(name=lease.name, holder=lease.holder, until=now))
    return renew(connection, lease, now)


def renew(connection: Connection, lease: Lease, now: float) -> bool:
    """Return whether a lease is still its holder's. Done in the transaction of a write, this fences that write."""
    held = update(leases).filter_by(name=lease.name, holder=lease.holder)
    return bool(connection.execute(held.values(until=now + lease.seconds)).rowcount)
