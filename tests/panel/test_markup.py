import json
from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from clinroc_jupyter._panel.markup import button, join, menu, tag, tick

texts = st.text(st.sampled_from("<>&\"'/= ab$诊"), min_size=1)


class Reader(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)
        self.close()

    def handle_starttag(self, name, attributes):
        self.tags.append((name, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@given(texts)
def test_any_name_stays_text_in_content_attributes_and_actions(name):
    read = Reader(join([tag("p", button(name, ("open", name), title=name)), None]))
    assert [tag_name for tag_name, _ in read.tags] == ["p", "button"]
    assert read.text == read.tags[1][1]["title"] == name
    assert json.loads(read.tags[1][1]["data-does"]) == ["open", name]


def test_controls_show_their_state():
    options = Reader(menu([(None, "none"), (0, "first")], 0, ("train",))).tags[1:]
    assert [attributes for _, attributes in options] == [
        {"value": "null"},
        {"value": "0", "selected": None},
    ]
    assert "checked" not in tick("band", ("band",), ticked=False)
    assert 'aria-pressed="false"' in button("macro", ("macro",), aria_pressed=False)
