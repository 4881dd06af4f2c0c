"""One small interface to two browsers. Playwright cannot drive a stock Firefox, so Selenium does."""

import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import ElementClickInterceptedException, StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.programs import eventually

WAIT_SECONDS = 60

_KEYS = {"Enter": Keys.ENTER, "End": Keys.END, "ArrowRight": Keys.ARROW_RIGHT, "ArrowLeft": Keys.ARROW_LEFT}


def installed(*names):
    """A missing program is a failure, never a skip."""
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, f"Install {names[0]}, as .ci/run does."
    return program


class Chromium:
    """Elements are named by XPath, which both browsers know."""

    def __init__(self, page, downloads):
        self._page = page
        self._errors = []
        page.set_default_timeout(1000 * WAIT_SECONDS)
        page.on("pageerror", lambda error: self._errors.append(error.stack))
        page.on("console", lambda message: message.type == "error" and self._errors.append(message.text))
        page.on("download", lambda download: download.save_as(downloads / download.suggested_filename))

    def open(self, url):
        self._page.goto(url)

    def click(self, xpath):
        self._page.locator(f"xpath={xpath}").first.click()

    def choose_file(self, xpath, path):
        self._page.locator(f"xpath={xpath}").first.set_input_files(path)

    def type(self, text):
        self._page.keyboard.type(text)

    def press(self, key):
        self._page.keyboard.press(key)

    def evaluate(self, function):
        return self._page.evaluate(function)

    def errors(self):
        return self._errors


class Firefox:
    """It has the methods of `Chromium`."""

    def __init__(self, driver):
        self._driver = driver
        self._errors = []
        driver.implicitly_wait(WAIT_SECONDS)
        driver.script.add_javascript_error_handler(lambda error: self._errors.append(error.text))

    def open(self, url):
        self._driver.get(url)

    def click(self, xpath):
        def clicked():
            try:
                element = self._driver.find_element(By.XPATH, xpath)
                return element.is_enabled() and element.click() is None
            except (ElementClickInterceptedException, StaleElementReferenceException):
                return False

        eventually(clicked, WAIT_SECONDS)

    def choose_file(self, xpath, path):
        self._driver.find_element(By.XPATH, xpath).send_keys(str(path))

    def type(self, text):
        ActionChains(self._driver).send_keys(text).perform()

    def press(self, key):
        self.type(_KEYS.get(key, key))

    def evaluate(self, function):
        return self._driver.execute_script(f"return ({function})()")

    def errors(self):
        return self._errors


@contextmanager
def firefox(downloads):
    """The system's, which plays H.264 with the system's FFmpeg."""
    options = webdriver.FirefoxOptions()
    options.binary_location = installed("firefox-esr", "firefox")
    options.enable_bidi = True
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)  # the folder below
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    # Given a driver, Selenium downloads none.
    with webdriver.Firefox(options, webdriver.FirefoxService(installed("geckodriver"))) as driver:
        driver.set_window_size(1366, 768)
        yield Firefox(driver)
