"""What the tests do on a video's page, and two impatient people on a bad connection who do it at random."""

import random
import re
from collections import Counter
from contextlib import suppress

from playwright.sync_api import TimeoutError as MissedError
from playwright.sync_api import expect

from tests.web.browsing import open_panel, press, reach

PANELS = ("Chapters", "Cards", "Details")
MISHAPS = ("request lost", "reply lost", "sent twice")
WRITES = re.compile(r"/(ChangeEdits|UpdateVideo)$")

_TEXTS = "form :is(textarea, [name=title], [name=houseId], [name^=value])"
_SHOWN = "texts => texts.filter((text) => text.checkVisibility()).map((text) => text.value).join(' ')"


def chapters(client, video):
    return [(round(25 * one.start), round(25 * one.end), one.title) for one in client.outline(video).chapters]


def open_chapter(page, title):
    open_panel(page, "Chapters")
    reach(page.get_by_role("list", name="Chapters").get_by_role("button", name=title, expanded=False))
    press(page, "Enter")


def forgive_lost_calls(page):
    """Chromium logs each request that was dropped, or refused for a conflict. These were meant."""
    page.errors[:] = [error for error in page.errors if not re.search("net::ERR_|status of 409", error)]


def saved_words(client, video):
    metadata = client.video(video).metadata
    texts = [metadata.title, metadata.house_id]
    for item in client.edits(video).items:
        texts += [item.chapter.title, item.chapter.description, item.card.title]
        texts += [field.value for field in item.card.fields]
    return set(" ".join(texts).split())


class ImpatientEditor:
    """Types words that occur nowhere else, double-clicks everything, and never chooses to give a word up."""

    def __init__(self, page, name, seed):
        self.page, self.words, self.counts = page, set(), Counter()
        self._name, self._chance = name, random.Random(f"{name} {seed}")
        self._network = random.Random(f"{name}'s network {seed}")
        self._first_fates = self._network.sample(MISHAPS, len(MISHAPS))
        self._is_offline = False
        page.route(WRITES, self._carry)

    def act(self):
        """Type in one of the panels, and then do one more thing there."""
        name = self._chance.choices(PANELS, [4, 2, 1])[0]
        panel = self._open(name)
        if name == "Chapters":
            self._click(panel.locator(".entry[aria-expanded=false]"), twice=False)
        elif name == "Cards" and not self._click(panel.get_by_role("button", name="Edit")):
            self._click(panel.get_by_role("button", name="Place", exact=True))
            self._type(panel.locator("[name=title]"))
        self._type(panel.locator(_TEXTS))
        actions = {self._save: 6, self._enter: 2, self._recut: 4, self._toggle_connection: 1, self._wander: 1}
        self._chance.choices(list(actions), list(actions.values()))[0](panel)

    def words_on_screen(self):
        return {word for name in PANELS for word in self._open(name).locator(_TEXTS).evaluate_all(_SHOWN).split()}

    def reconnect(self):
        self.page.context.set_offline(False)
        self.page.unroute_all(behavior="wait")

    def save_everything(self):
        for _ in range(30):
            expect(self.page.locator("[aria-busy=true]")).to_have_count(0)
            unsaved = self.page.locator("[role=tab].unsaved").all_inner_texts()
            if not unsaved:
                return
            self._save(self._open(unsaved[0]))
        raise AssertionError(f"{self._name} cannot save what is in {unsaved}")

    def _carry(self, route):
        fate = self._network.choices(["delivered", *MISHAPS], [3, 1, 2, 1])[0]
        if self._first_fates and not self._is_offline:  # Timing decides how many calls there are, and it may be few.
            fate = self._first_fates.pop()
        if self._is_offline or fate == "request lost":
            route.abort()
        elif fate == "reply lost":
            route.fetch()
            route.abort()
        else:
            if fate == "sent twice":
                route.fetch()
            route.continue_()
        self.counts[fate] += not self._is_offline

    def _open(self, name):
        self.page.get_by_role("tab", name=name).click()
        return self.page.get_by_role("tabpanel", name=name)

    def _click(self, controls, twice=True):
        """Click one of some controls, and return whether that worked. A colleague's change may take it away."""
        for dismiss in self.page.get_by_role("button", name="Dismiss").element_handles():
            dismiss.dispatch_event("click")
        with suppress(MissedError):
            if count := controls.count():
                controls.nth(self._chance.randrange(count)).click(click_count=2 if twice else 1, timeout=3000)
                return True
        return False

    def _type(self, texts):
        if self._click(texts, twice=False) and self.page.locator(f"{_TEXTS}:focus").count():
            word = f"{self._name}{len(self.words)}"
            press(self.page, "Control+End")
            self.page.keyboard.type(f" {word}")
            self.words.add(word)

    def _save(self, panel):
        for conflict in panel.locator(".conflict").all():
            both = conflict.get_by_role("radio", name="Keep both")
            self.counts["conflict"] += self._click(both, twice=False)
        rescues = panel.get_by_role("button", name=re.compile("Add to the chapter there"))
        self.counts["rescue"] += self._click(rescues)
        self._click(panel.locator("form:has(.unsaved) [type=submit]"))

    def _enter(self, _):
        press(self.page, "Enter", "Enter")

    def _recut(self, panel):
        merges = panel.get_by_role("button", name="Merge next", disabled=False)
        if self._chance.random() < 0.5 and self._click(merges):
            self.counts["merge"] += 1
        elif self._click(panel.get_by_role("button", name="Go to its end")):
            press(self.page, *["ArrowLeft"] * self._chance.randint(3, 12))
            self.counts["split"] += self._click(panel.get_by_role("button", name="Split here", disabled=False))

    def _toggle_connection(self, panel):
        self._is_offline = not self._is_offline
        self.page.context.set_offline(self._is_offline)
        self.counts["outage"] += self._is_offline
        self._save(panel)

    def _wander(self, _):
        if not self._is_offline:  # The video's page could not be loaded again.
            self.page.get_by_role("link", name="Detectors").click()
            self.page.go_back()
            expect(self.page.locator(".names")).to_contain_text("Shots")


def describe_together(pages, client, video, seed, turns):
    """Have two people describe a video, check that no word is lost, and return a count of what happened."""
    editors = [ImpatientEditor(page, name, seed) for page, name in zip(pages, ("ann", "bo"), strict=True)]
    for _ in range(turns):
        for editor in editors:
            editor.act()
    for editor in editors:
        on_screen = editor.words_on_screen()  # It is read first, since a word may still be on its way to the server.
        assert editor.words - on_screen - saved_words(client, video) == set()
    for editor in editors:
        editor.reconnect()
        editor.save_everything()
        forgive_lost_calls(editor.page)
    typed = editors[0].words | editors[1].words
    assert typed - saved_words(client, video) == set()
    return editors[0].counts + editors[1].counts + Counter(words=len(typed))
