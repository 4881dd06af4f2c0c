"""What the tests do in a browser."""

import shutil
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

TOKENS = {who: f"{who}:0123456789abcdef" for who in ("reader", "first", "second", "admin")}
AXE = Path(__file__).parents[2] / "services/web/node_modules/axe-core/axe.min.js"
DIMMED = '.facets[aria-busy="true"], [aria-busy="true"] > .grid'
IS_FADE = "animation => animation.transitionProperty === 'opacity'"

FRAME_NUMBER = """() => {
  const video = document.querySelector(".picture video");
  if (!video || video.seeking || video.readyState < 2) return null;
  const context = new OffscreenCanvas(320, 180).getContext("2d");
  context.drawImage(video, 0, 0, 320, 180);
  const bit = (place) => context.getImageData(8 + 16 * place, 90, 1, 1).data[1] > 127;
  return [0, 1, 2, 3, 4, 5, 6, 7].reduce((sum, place) => sum + (bit(place) << place), 0);
}"""


def chromium(playwright):
    """The system's, which plays H.264; Playwright's own does not."""
    program = shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "Install Chromium or Google Chrome."
    return playwright.chromium.launch(executable_path=program)


def numbered(*parts):
    """Each frame gets its number, as eight black or white squares."""
    pictures = np.concatenate(parts)
    bits = (np.arange(len(pictures))[:, None] >> np.arange(8)) & 1
    pictures[:, 82:98, :128] = 255 * bits.repeat(16, axis=1)[:, None, :, None]
    return pictures


def shows(page, frame, timecode):
    expect(page.get_by_label("Timecode", exact=True)).to_have_value(timecode)
    page.wait_for_function(f"() => ({FRAME_NUMBER})() === {frame}")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def reach(control):
    """Gets to a control with Tab alone."""
    expect(control).to_be_enabled()
    for _ in range(120):
        if control.evaluate("control => control === document.activeElement"):
            return
        control.page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {control}")


def push(within, name, role="button"):
    """Works a control by keyboard."""
    control = within.get_by_role(role, name=name, exact=True)
    reach(control)
    control.page.keyboard.press("Enter")


def write_in(within, label, text):
    field = within.get_by_label(label, exact=True).filter(visible=True)
    reach(field)
    press(field.page, "Control+a")
    field.page.keyboard.insert_text(text)


def open_panel(page, name):
    reach(chosen := page.get_by_role("tab", selected=True))
    while chosen.inner_text() != name:
        press(page, "ArrowRight")


def refused(page, status):
    """Chromium logs each refusal. This one was meant."""
    assert [error for error in page.errors if f"status of {status}" in error]
    page.errors[:] = [error for error in page.errors if f"status of {status}" not in error]


def forgive_the_outage(page):
    """Chromium logs each request that got no answer. The test meant to cut these off."""
    page.errors[:] = [error for error in page.errors if "net::ERR_" not in error]


def barriers(page):
    """What axe-core calls serious or critical, once the results that are dimmed while they load have come."""
    page.wait_for_function(f"() => !document.querySelector('{DIMMED}') && !document.getAnimations().some({IS_FADE})")
    page.evaluate(f"() => {{ if (!window.axe) {{ {AXE.read_text()} }} }}")
    found = page.evaluate("() => axe.run({ resultTypes: ['violations'], preload: false })")["violations"]
    grave = (one for one in found if one["impact"] in ("serious", "critical"))
    return [f"{one['id']}: {node['html'][:120]} {node['failureSummary']}" for one in grave for node in one["nodes"][:2]]
