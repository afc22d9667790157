import json
import re
from html.parser import HTMLParser

import pytest

from clinroc_jupyter import datasets
from clinroc_jupyter._panel.page import Page, PageView


class Parsed(HTMLParser):
    """The text of some HTML, and its controls with what is written on each."""

    def __init__(self, html):
        super().__init__()
        self.text, self.controls, self._open = "", [], None
        self.feed(html)

    def handle_starttag(self, name, pairs):
        attributes = dict(pairs)
        self.text += " " * (not self.text.endswith(" "))
        if "data-does" in attributes:
            self._open = attributes | {"tag": name, "text": "", "options": {}}
            self._open["does"] = json.loads(attributes["data-does"])
            self.controls.append(self._open)
        elif name == "option":
            self._value = json.loads(attributes["value"])

    def handle_data(self, data):
        self.text += data if data.strip() else ""
        if self._open and self._open["tag"] == "select":
            self._open["options"][data] = self._value
        elif self._open:
            self._open["text"] += data

    def handle_endtag(self, name):
        if name in ("button", "select", "label"):
            self._open = None


class Hands:
    """Works a widget through the controls that it shows, by the messages that a browser sends."""

    def __init__(self, widget, sent):
        self.widget, self.sent = widget, sent

    def parts(self, widget=None):
        """Each page with the name of each part that it draws."""
        widget = widget or self.widget
        if isinstance(widget, PageView):
            yield from ((widget.page, name) for name in re.findall('part="(.*?)"', widget.places))
        for child in getattr(widget, "children", ()):
            yield from self.parts(child)

    def text(self, name=None):
        named = (getattr(page, own) for page, own in self.parts() if name in (None, own))
        return Parsed("".join(named)).text.strip()

    def controls(self, action=None):
        found = ((p, c) for p, name in self.parts() for c in Parsed(getattr(p, name)).controls)
        usable = ((page, control) for page, control in found if "disabled" not in control)
        return [(page, c) for page, c in usable if action in (None, c["does"][0])]

    def offered(self, action):
        """What is written on these buttons, and in these menus."""
        return [text for _, c in self.controls(action) for text in c["options"] or [c["text"]]]

    def use(self, page, control, *value):
        page._handle_custom_msg({"does": [*control["does"], *value], "ticket": "1"}, [])

    def click(self, text, action=None):
        """A button; or a tab, wherever it is."""
        found = [found for found in self.controls(action) if found[1]["text"] == text]
        self.use(*found[0]) if found else self.choose(action, text)

    def choose(self, action, text):
        found = (f for f in self.controls(action) if text in f[1]["options"])
        page, control = next(found)
        self.use(page, control, control["options"][text])

    def enter(self, *does):
        """Type in a box, tick a tick or move a slider: its name and arguments, then the value."""
        self.use(*self.input(*does[:-1]), does[-1])

    def pick(self, *does):
        """From a menu: its action and arguments, then the value."""
        self.use(*next(f for f in self.controls() if f[1]["does"] == [*does[:-1]]), does[-1])

    def input(self, *name):
        found = (f for f in self.controls() if f[1]["tag"] == "input")
        return next((f for f in found if f[1]["does"] in ([*name], ["type", *name])), None)

    def value(self, *name):
        return self.input(*name)[1]["value"]

    def downloads(self):
        return {message["name"]: buffers[0] for message, buffers in self.sent if buffers}


@pytest.fixture
def hands(monkeypatch):
    sent, widgets = [], []

    def send(_, message, buffers=None):
        if message["do"] != "draw":
            sent.append((message, buffers))

    monkeypatch.setattr(Page, "send", send)

    def take(widget):
        widgets.append(widget)
        return Hands(widget, sent)

    yield take
    for widget in widgets:
        widget.close()


@pytest.fixture
def df():
    return datasets.simulated(n=120)
