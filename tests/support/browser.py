"""Debian's Chromium, headless and driven through ChromeDriver."""

import os
from contextlib import contextmanager

import pytest

from support.environment import need

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1400,1000",
)


@contextmanager
def chromium(folder):
    """A Selenium driver whose browser keeps its files in `folder`."""
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs python3-selenium")
    options = webdriver.ChromeOptions()
    options.binary_location = need("chromium")
    for flag in (
        *FLAGS,
        f"--user-data-dir={folder}/chromium",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    service = webdriver.chrome.service.Service(need("chromedriver"), env={**os.environ, "HOME": str(folder)})
    driver = webdriver.Chrome(service=service, options=options)
    try:
        yield driver
    finally:
        driver.quit()
