"""Empties the trash of what has been there for long enough, and applies the retention rules that are enabled."""

import logging
from functools import partial

from rushes.store.catalog.trash import RetentionRule
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import logs, metrics
from rushes_services.platform.access_settings import Retention

_log = logging.getLogger(__name__)


def rule_of(name: str, given: Retention) -> RetentionRule:
    folder = given.folder and f"{given.folder.rstrip('/')}/"
    return RetentionRule(name, given.days, folder, given.channel.lower(), given.fields, given.spare_used, given.erase)


def description(rule: RetentionRule) -> str:
    which = [f"only in {rule.folder}"] * bool(rule.folder) + [f"of the channel {rule.channel}"] * bool(rule.channel)
    which += [f"whose {name} is {value}" for name, value in rule.fields.items()]
    spared = "on legal hold, edited or in a bin" if rule.spares_used else "on legal hold"
    verb = "Erases" if rule.erases else "Deletes"
    return f"{verb} videos {' and '.join(which)}, {rule.days:g} days after they came, unless they are {spared}."


def empty_trash(app: AppContext) -> None:
    erase_next = partial(app.catalog.trash.erase_next, app.settings.trash_days)
    while video := app.reserve.spend_on(erase_next):
        with logs.about(video_id=video.id):
            _log.info("Erased from the trash.")


def apply_rules(app: AppContext) -> None:
    for name, given in app.settings.retention.items():
        rule, deleted = rule_of(name, given), metrics.EXPIRED_VIDEOS.labels(name)
        while given.enabled and not app.stop.is_set():
            video = app.reserve.spend_on(partial(app.catalog.trash.expire_next, rule))
            if video is None:
                break
            deleted.inc()
            with logs.about(video_id=video.id):
                _log.info("Deleted by the retention rule %s.", name)
