import pytest

from bot.library.markup import as_markdown
from bot.text import without_comments

BASE64 = "data:image/png;base64," + "AAECAwQF" * 30_000


@pytest.mark.parametrize(
    ("greeting", "expected"),
    [
        ('<style>.a{color:gold}</style><div class="a"><b>Day 1</b><br>Wind&nbsp;west.</div>', "**Day 1**\nWind west."),
        ("*She waves.*\n\n<i>Late</i> again_.\nYes.", "*She waves.*\n\n*Late* again_.\nYes."),
        ("<HIVE_PANEL>\nHives: 12\n</HIVE_PANEL>", "Hives: 12"),
        ("<状态栏>蜂箱：12</状态栏><Placeholder/>", "蜂箱：12"),
        ("![hives](https://a.invalid/h.png)\nHi.", "[hives](https://a.invalid/h.png)\nHi."),
        ('<img src="https://a.invalid/n.png" width="2">\nHi.', "[picture](https://a.invalid/n.png)\nHi."),
        ("<a href='https://a.invalid'><img src='/user/a.png'></a>", "[picture](https://a.invalid)"),
        ("![a](/user/a.png)<a href='javascript:go()'>Hi.</a>", "Hi."),
        pytest.param(f'<img src="{BASE64}">\nHi.', "Hi.", id="base64 in a tag"),
        pytest.param(f"![a]({BASE64})\nHi.", "Hi.", id="base64 in Markdown"),
        ("<details><summary>Status</summary>Calm</details>", "Status\nCalm"),
        ("<table><tr><th>HP</th><td>9</td></tr>\n\n<tr><th>MP</th><td>2</td></tr></table>", "HP | 9\n\nMP | 2"),
        ("```html\n<!DOCTYPE html><html><script>if (a<b) go()</script><h1>Hi</h1></html>\n```", "# Hi"),
        ("<p>Hi.</p><!-- a <b>secret</b>\n\nhere -->", "Hi.\n\n<!-- a <b>secret</b>\n\nhere -->"),
        ('Hi. <span style="display: none">She <b>lies</b>.</span>', "Hi. <!-- She lies . -->"),
        ("<b>Hi</b> <USER> <3 <sighs> `<i>` <I can hear you.>", "**Hi** <USER> <3 <sighs> `<i>` <I can hear you.>"),
        ("Tea &amp; toast", "Tea & toast"),
        pytest.param("<div>" * 5000 + "Hi.", "Hi.", id="deep nesting"),
    ],
)
def test_a_greeting_shows_as_a_browser_would_show_it(greeting, expected):
    assert as_markdown(greeting) == expected


@pytest.mark.parametrize(
    "text",
    ["a < b & c", "*One.*\n\n\n    Two.", "<https://a.invalid/?a&copy=1>", "```\n<b>x</b>\n```", "<A sigh.>"],
)
def test_a_greeting_without_html_is_unchanged(text):
    assert as_markdown(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Hi. <!-- secret --> Bye.", "Hi. Bye."),
        ("Hi. <!-- secret -->Bye.", "Hi. Bye."),
        ("Hi.\n\n<!-- one\ntwo --!>\n\nBye.", "Hi.\n\nBye."),
        ("Hi. <!-- still being writ", "Hi."),
        ("Type `<!-- this -->`.", "Type `<!-- this -->`."),
        ("<!-- secret -->", "…"),
    ],
)
def test_comments_are_not_shown(text, shown):
    assert without_comments(text) == shown
