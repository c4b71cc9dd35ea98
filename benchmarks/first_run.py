"""Fields and clicks from an empty folder to a booking by chat and at /book: python -m benchmarks.first_run"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.first_run.test_in_a_browser import BUSINESSES, set_up_and_book


def main():
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        for name, business in BUSINESSES.items():
            with tempfile.TemporaryDirectory() as folder:
                print(f"{name}: {set_up_and_book(Path(folder), browser, *business)} fields and clicks")


if __name__ == "__main__":
    main()
