#!/usr/bin/env python3
"""browse.py REPORT GRAPH LARGE FOLDER: use the pages in a browser, wide and narrow.

REPORT and GRAPH are those of the simulation in Inputs. LARGE is the report of a million tasks.
Screenshots are left in FOLDER.
"""

import os
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

report, graph, large, folder = (Path(each).resolve() for each in sys.argv[1:])


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = "/usr/bin/chromium"
    for flag in ["--headless", "--disable-gpu", "--disable-background-networking",
                 "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={folder}/profile"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)


def one(selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def texts(selector):
    return [each.text for each in browser.find_elements(By.CSS_SELECTOR, selector) if each.text]


def click(label):
    browser.find_element(By.XPATH, f"//button[contains(., '{label}')]").click()


def press(*keys):
    ActionChains(browser).send_keys(*keys).perform()


def settle():
    """Resize observers run before the second frame from now."""
    browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")


def resize(width, height):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
    settle()


def check_page(name, width):
    resize(width, browser.execute_script("return document.documentElement.scrollHeight"))
    browser.save_screenshot(f"{folder}/{name}-{width}.png")
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width, name
    assert not browser.find_elements(By.CSS_SELECTOR, "img"), "source text became markup"
    assert not (log := browser.get_log("browser")), log
    resize(width, 800)


def picture():
    return browser.execute_script("return document.querySelector('canvas').toDataURL()")


def use_report(width):
    browser.get(report.as_uri())
    settle()
    assert one("h1").text == "simulation" and browser.title.startswith("simulation")
    (conflict,) = (each for each in texts(".finding") if "'level' is written at tank.c" in each)
    assert "</script><img src=x>" in conflict
    assert any("step < STEPS" in each for each in texts(".place summary"))
    # Seven shares, each rounded.
    assert abs(sum(int(each.strip("%").replace("<1", "0")) for each in texts(".causes b")) - 100) <= 4
    check_page("report", width)

    whole, before = one(".range").text, picture()
    click("Zoom in")
    assert one(".range").text != whole and picture() != before
    click("Whole run")
    assert one(".range").text == whole
    click("Show in the timeline")
    assert browser.switch_to.active_element.tag_name == "canvas"
    press("+", "+")
    assert one(".range").text != whole
    before = picture()
    ActionChains(browser).drag_and_drop_by_offset(one("canvas"), -60, 0).perform()
    assert picture() != before
    press(Keys.ARROW_RIGHT, Keys.ARROW_DOWN)
    assert ", from " in one(".readout").text

    one("[data-cause='squashed work']").send_keys(Keys.ENTER)
    assert "squashed work" in one("[aria-live].quiet").text
    one("[data-cause='squashed work']").send_keys(Keys.ENTER)
    next(each for each in browser.find_elements(By.CSS_SELECTOR, ".place summary")
         if "step < STEPS" in each.text).send_keys(Keys.ENTER)
    assert "'level', written" in one(".place[open]").text
    one("details.card > summary").click()
    everything = len(texts("#plans .block-row"))
    one("input").send_keys("weather.c")
    assert 0 < len(texts("#plans .block-row")) < everything
    check_page("report-used", width)


def use_graph(width):
    browser.get(graph.as_uri())
    settle()
    assert "looks hottest" in one(".block[aria-pressed=true]").text
    assert "STEPS" in one(".hottest").text and "tank.c" in one("h1").text
    assert "level" in one(".detail").text and "is speculated" in one(".detail").text
    assert any("advance in tank.c" in each for each in texts(".callee"))
    assert not any("printf" in each or "hour" in each for each in texts(".block"))
    assert browser.find_elements(By.CSS_SELECTOR, ".level > svg path")
    check_page("graph", width)

    press(Keys.ARROW_DOWN, Keys.ENTER)
    assert one(".detail h3").text.startswith("Call at main.c")
    click("Fold all")
    assert not texts(".level .block")
    one("input").send_keys("hour")
    one(".matches button").click()
    assert "weather.c" in one(".detail h3").text and "rain" in one(".detail").text
    check_page("graph-used", width)
    browser.find_elements(By.CSS_SELECTOR, ".detail .link")[-1].click()
    assert "main.c" in one(".detail h3").text
    click("Hot nest")
    assert "looks hottest" in one(".block[aria-pressed=true]").text


with start_browser() as browser:
    for size in (1280, 390):
        resize(size, 800)
        use_report(size)
        use_graph(size)
    resize(1280, 800)
    browser.get(large.as_uri())
    settle()
    print(f"A million tasks open in {browser.execute_script('return performance.now()'):.0f} ms")
    one(".place summary").click()
    assert "857,142 tasks committed" in one(".place[open]").text
    assert browser.execute_script("return document.querySelectorAll('*').length") < 1000
    check_page("large", 1280)
