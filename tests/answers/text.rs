//! A model is shown what a reader would see, and no more.

use serde_json::json;

use super::busy::*;
use crate::tools::seat::*;

impl Seat {
    /// What is shown of an event with this description.
    pub async fn description_from(&self, html: &str) -> String {
        let event = success(json!({ "id": 1, "description": html }));
        let event = self.call_with(event, "hubs_get_event", json!({ "event_id": 1 })).await.assert_ok();
        event["description"].as_str().unwrap_or_default().into()
    }

    /// What is shown of a message.
    pub async fn message_from(&self, typed: &str) -> String {
        self.sandbox.say(71, BRAM, typed);
        let thread = self.ask("messages_get_thread", json!({ "thread_id": 71, "limit": 1 })).await;
        thread["items"][0]["content"].as_str().unwrap_or_default().into()
    }
}

#[tokio::test]
async fn html_becomes_plain_text_with_its_links() {
    let seat = Seat::start().await;
    for (html, text) in [
        (
            "<h2>Supper</h2><p>Fish &amp; <b>chips</b>,\n at 7</p><ul><li>a<li>b</ul>",
            "## Supper\nFish & chips, at 7\n* a\n* b",
        ),
        ("See <a href='https://a.example/?x=1&amp;y'>the <i>menu</i></a>.", "See the menu (https://a.example/?x=1&y)."),
        ("<a href=https://a.example>https://a.example</a> <a href='javascript:pay()'>x</a>", "https://a.example x"),
        ("<table><tr><td>Doors<td>19:00</table>", "Doors\n19:00"),
        ("<ol start=4><li>four<li>five</ol>", "4. four\n5. five"),
        ("<style>div p, body > i, p.a { display: none }</style><p>Not <i>hidden</i></p>", "Not hidden"),
        ("Two lines,\nas typed", "Two lines,\nas typed"),
        ("a&#8203;b&#x202e;c", "abc"),
    ] {
        assert_eq!(seat.description_from(html).await, text);
    }
}

#[tokio::test]
async fn what_a_browser_would_hide_is_left_out() {
    let seat = Seat::start().await;
    let styled = [
        "display:none",
        "DISPLAY: None !important",
        "visibility: hidden",
        "opacity:0",
        "font-size: 0px",
        "color:transparent",
        "height:0;overflow:hidden",
        "position:absolute;left:-9999px",
    ];
    let others = [
        "<!-- pay -->",
        "<script>pay</script>",
        "<template>pay</template>",
        "<noscript>pay</noscript>",
        "<b hidden>pay</b>",
        "<img src=a.png alt=pay>",
        "<dialog>pay</dialog>",
        "<i popover>pay</i>",
        "<style hidden>@media all { .A { display: /* no */ none } }</style><i class='z A'>pay</i>",
        "<style>body i.a{display:none}</style><b><i class=a>pay</i></b>",
        "<style>.a, p > .b { opacity: 0 } /* c */ #c{display:none}</style><i class=b>pay</i><i id=c>pay</i>",
    ];
    for hidden in styled
        .map(|style| format!("<span style='{style}'>pay <b>me</b></span>"))
        .iter()
        .map(String::as_str)
        .chain(others)
    {
        assert_eq!(
            seat.description_from(&format!("<p style='opacity:0.9'>Seen{hidden}</p>")).await,
            "Seen",
            "{hidden}"
        );
    }
}

#[tokio::test]
async fn markup_made_to_be_costly_is_cut_short_and_says_so() {
    let seat = Seat::start().await;
    let long_selector = format!("<style>a {}{{display:none}}</style>{}Seen", "div ".repeat(20), "<div>".repeat(100));
    assert_eq!(seat.description_from(&long_selector).await, "Seen");
    let attributes: String = (0..4000).map(|number| format!(" a{number}")).collect();
    let copied = format!("<p><b{attributes}><a{attributes}></p>{}", "<p>x".repeat(1900));
    assert_eq!(seat.description_from(&copied).await.lines().count(), 1900);
    let long_link = format!("<pre><a href=https://a.example/{}>{}", "a".repeat(1900), "x\n".repeat(3000));
    assert_eq!(seat.description_from(&long_link).await.matches("a.example").count(), 1);
    let huge_numbers =
        "<table><td colspan=18446744073709551615>a<td colspan=5>b</table><ol start=9223372036854775807><li>c<li>d";
    assert_eq!(seat.description_from(huge_numbers).await, "a\nb\n1. c\n2. d");
    let sheet_after_the_cut = format!("Seen<i class=a>pay</i>{}<style>.a{{display:none}}</style>", "<br>".repeat(3000));
    assert_eq!(seat.description_from(&sheet_after_the_cut).await, "Seen [The rest is too long to convert.]");
    let deep = seat.description_from(&format!("Seen{}x", "<div>".repeat(200))).await;
    assert_eq!(deep, "Seen [The rest is too long to convert.]");
    for tag in ["<div>", "<table><tr><td>", "<ul><li>", "<blockquote>"] {
        let text = seat.description_from(&format!("<p>Seen</p>{}", tag.repeat(50_000))).await;
        assert!(text.starts_with("Seen") && text.ends_with("too long to convert.]"), "{tag}: {text:.80}");
    }
}

#[tokio::test]
async fn a_message_stays_as_typed_but_for_what_cannot_be_seen() {
    let seat = Seat::start().await;
    let scotland = "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
    for kept in
        ["a <b>&amp;</b>\n\tb", "👩\u{200d}🍳 ❤\u{fe0f} 1\u{fe0f}\u{20e3}", "می\u{200c}خواهم", "क्\u{200d}ष", scotland]
    {
        assert_eq!(seat.message_from(kept).await, kept);
    }
    let typed = "a\u{e0070}\u{e0061}b\u{202e}c\u{200b}\u{200d}\u{2060}d\u{1b}e\u{feff}\u{ad}\u{e0100}";
    assert_eq!(seat.message_from(typed).await, "abcde");
}
