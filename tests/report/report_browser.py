"""Headless Chromium on a report. Run as a program, it takes screenshots of one:

python tests/report/report_browser.py REPORT_FOLDER OUT_FOLDER
"""

import base64
import json
import os
import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service


def installed(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    raise RuntimeError(
        f"{names[0]} is not on PATH; on Debian, install chromium and chromium-driver"
    )


class Browser(webdriver.Chrome):
    """It is given both programs, so Selenium downloads none, and it can resolve no host."""

    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = installed("chromium", "chromium-browser", "google-chrome")
        options.add_argument("--headless=new")
        options.add_argument("--disable-gpu")
        options.add_argument("--disable-dev-shm-usage")
        options.add_argument("--disable-component-update")
        options.add_argument("--no-proxy-server")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
        options.add_argument("--hide-scrollbars")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium does not start as root without it
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        super().__init__(options, Service(installed("chromedriver")))
        self.emulate()

    def emulate(self, width=1280, height=900, scheme="light"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def open(self, folder, fragment=""):
        """Loads the page afresh, even if only the fragment differs from the last."""
        self.get("about:blank")
        self.get(Path(folder, "index.html").resolve().as_uri() + fragment)

    def one(self, selector):
        return self.find_element("css selector", selector)

    def texts(self, selector):
        """The text of each element that the selector finds and that is on show."""
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((element) => element.checkVisibility()).map((element) => element.textContent)",
            selector,
        )

    def requests(self):
        """The addresses that were asked for since the last call."""
        events = (json.loads(entry["message"])["message"] for entry in self.get_log("performance"))
        sent = (event for event in events if event["method"] == "Network.requestWillBeSent")
        return [event["params"]["request"]["url"] for event in sent]

    def photograph(self, path, top, height):
        width, bottom = self.execute_script("return [innerWidth, document.body.scrollHeight]")
        clip = {"x": 0, "y": top, "width": width, "height": min(height, bottom - top), "scale": 1}
        options = {"clip": clip, "captureBeyondViewport": True}
        path.write_bytes(
            base64.b64decode(self.execute_cdp_cmd("Page.captureScreenshot", options)["data"])
        )
        print(path)


def take_screenshots(report, out):
    out.mkdir(parents=True, exist_ok=True)
    with Browser() as browser:
        for name, width, scheme in [
            ("light", 1280, "light"),
            ("dark", 1280, "dark"),
            ("narrow", 390, "light"),
        ]:
            browser.emulate(width, scheme=scheme)
            browser.open(report)
            browser.photograph(out / f"{name}.png", 0, 1500)
        browser.emulate()
        browser.open(report)
        browser.execute_script(
            "document.querySelector('.top').style.position = 'static';"
            "document.querySelector('#filters').style.position = 'static';"
            "for (const row of ['.cause', '.result:has(.is-proved)'])"
            "  document.querySelector(row)?.expand()"
        )
        for section in browser.find_elements("css selector", "section"):
            path = out / f"{section.get_attribute('id')}.png"
            browser.photograph(path, section.rect["y"] - 12, min(section.rect["height"] + 24, 2600))
        for entry in browser.get_log("browser"):
            print(entry["message"], file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    take_screenshots(Path(sys.argv[1]), Path(sys.argv[2]))
