"""One walk through the app in Firefox, whose own build Playwright cannot drive."""

from urllib.parse import urlencode

from apps import COSTLY, SUBJECTS, figures_of
from helpers import run
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

_TABLE = """return [...document.querySelectorAll("#answer[aria-busy=false] tbody > tr")]
  .map((row) => [...row.cells].slice(0, 4).map((cell) => cell.textContent))"""


def test_asking_reopening_and_cancelling(firefox, served, texts):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def table():
        return WebDriverWait(firefox, 30).until(lambda _: firefox.execute_script(_TABLE))

    firefox.get(served.address)
    find("#panel h2")
    ActionChains(firefox).send_keys(SUBJECTS).perform()
    find("[type=checkbox][value=long]").click()
    Select(find("#field-by")).select_by_value("genre")
    find("#field-whether").send_keys("S [upos=PRNO]", Keys.ENTER)
    assert find("#mistake-whether mark").text == "PRNO"
    ActionChains(firefox).send_keys("PRON", Keys.ENTER).perform()
    done = run("count", SUBJECTS, texts, "--whether", "S [upos=PRON]", "--by", "genre", "--csv")
    assert table() == figures_of(done.stdout)
    assert find("#answer .picture img").size["height"] > 50
    find("#found-matches li button").click()
    firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", find(".tree"))
    ActionChains(firefox).click(find("#found-matches [data-word]")).perform()
    assert find("#panel .draft pre").text.startswith("pattern {")

    address = firefox.current_url
    firefox.get(f"{served.address}#{urlencode(COSTLY | {'corpora': 'long'})}")
    WebDriverWait(firefox, 30).until(lambda _: "second" in find("#progress").text)
    ActionChains(firefox).send_keys(Keys.ESCAPE).perform()
    assert "cancelled" in find("#progress").text

    firefox.get("about:blank")
    firefox.get(address)
    assert table() == figures_of(done.stdout)
    assert find("#found-matches .tree svg").is_displayed()
